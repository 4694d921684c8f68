// One camera at full size: accepting its view, and drawing a rectangle for its configuration.
const [dialog, canvas, box, purpose, line, answer] =
  ["inspector", "canvas", "box", "purpose", "line", "answer"].map((id) => document.getElementById(id));
const image = canvas.querySelector("img");

let camera = null;
let anchor = null; // where the drag began, in percent
let rectangle = null; // x, y, width and height, in percent

export function pictureOf({ id, taken }) {
  return taken ? `picture.jpg?camera=${id}&taken=${taken}` : "";
}

export function inspect(chosen) {
  camera = chosen;
  document.getElementById("title").textContent = camera.name;
  answer.textContent = "";
  image.removeAttribute("src");
  draw(null);
  updateInspector([camera]);
  dialog.showModal();
}

export function updateInspector(cameras) {
  if (!camera) return;
  camera = cameras.find(({ id }) => id === camera.id) ?? camera;
  const source = pictureOf(camera);
  canvas.hidden = !source;
  if (source && image.getAttribute("src") !== source) image.src = source;
}

// A key stands once in a camera's group, so the line keeps the rectangles that it has already.
function writeLine() {
  const key = purpose.value;
  const items = (camera[key] ?? "").split(";").map((item) => item.trim()).filter(Boolean);
  let number = items.length + 1;
  while (items.some((item) => item.split("=")[0].trim() === `area${number}`)) number++;
  const name = key === "regions" ? `area${number}=` : "";
  return `${key}=${[...items, name + rectangle.map((value) => `${value}%`).join(",")].join(";")}`;
}

function draw(drawn) {
  rectangle = drawn;
  box.hidden = !rectangle;
  line.value = rectangle ? writeLine() : "";
  if (!rectangle) return;
  [box.style.left, box.style.top, box.style.width, box.style.height] = rectangle.map((value) => `${value}%`);
}

const round = (percent) => Math.round(percent * 10) / 10;

function locate({ clientX, clientY }) {
  const { left, top, width, height } = image.getBoundingClientRect();
  const shares = [(clientX - left) / width, (clientY - top) / height];
  return shares.map((share) => round(Math.min(Math.max(share, 0), 1) * 100));
}

canvas.onpointerdown = (event) => {
  anchor = locate(event);
  canvas.setPointerCapture(event.pointerId);
};

canvas.onpointermove = (event) => {
  if (!anchor) return;
  const point = locate(event);
  const corner = point.map((value, axis) => Math.min(value, anchor[axis]));
  const size = point.map((value, axis) => round(Math.abs(value - anchor[axis])));
  draw(size.includes(0) ? null : [...corner, ...size]);
};

canvas.onlostpointercapture = () => (anchor = null);
purpose.onchange = () => draw(rectangle);
line.onfocus = () => line.select();
document.getElementById("close").onclick = () => dialog.close();
dialog.onclose = () => dialog.open || (camera = null);

document.getElementById("accept").onclick = async () => {
  // fetch() refuses an address that is relative to one with a login in it.
  const address = new URL(`accept-view?camera=${camera.id}`, location.origin + location.pathname);
  try {
    answer.textContent = await (await fetch(address, { method: "POST" })).text();
  } catch {
    answer.textContent = "The watcher does not answer.";
  }
};
