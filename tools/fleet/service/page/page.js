// The lists of cameras and events. Whatever the watcher sends is only ever set as text.
import { inspect, pictureOf, updateInspector } from "./inspector.js";

const POLL_MILLISECONDS = 2000;
const PATIENCE_MILLISECONDS = 8000;
const OUTCOMES = { relearned: "its view was accepted", stopped: "no longer watched" };

const find = (selector, within = document) => within.querySelector(selector);
const cards = new Map();
const entries = new Map();
let latest = null;

function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

function nameState(state) {
  return state[0].toUpperCase() + state.slice(1).replace("-", " ");
}

function nameSpan(microseconds) {
  const seconds = Math.max(Math.round(microseconds / 1e6), 0);
  if (seconds < 120) return `${seconds} s`;
  if (seconds < 7200) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86400)} days`;
}

// Only the cameras on the screen load their pictures.
const onScreen = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) {
    target.isOnScreen = isIntersecting;
    loadPicture(target);
  }
}, { rootMargin: "200px" });

function loadPicture(card) {
  const image = find("img", card);
  const source = pictureOf(card.camera);
  if (!card.isOnScreen || !source || image.getAttribute("src") === source) return;
  image.src = source;
  image.hidden = false;
}

// Makes the list's nodes those of the items, and moves only those that are out of place.
function showList(list, nodes, items, keyOf, make, update) {
  const wanted = new Set(items.map(keyOf));
  for (const [key, node] of nodes) {
    if (wanted.has(key)) continue;
    onScreen.unobserve(node);
    node.remove();
    nodes.delete(key);
  }
  let next = list.firstElementChild;
  for (const item of items) {
    if (!nodes.has(keyOf(item))) nodes.set(keyOf(item), make(item));
    const node = nodes.get(keyOf(item));
    update(node, item);
    if (node === next) next = next.nextElementSibling;
    else list.insertBefore(node, next);
  }
}

function makeCard() {
  const card = find("#camera").content.firstElementChild.cloneNode(true);
  find("button", card).onclick = () => inspect(card.camera);
  onScreen.observe(card);
  return card;
}

function describeCamera(camera) {
  if (camera.since) return `For ${nameSpan(latest.now - camera.since)}`;
  if (!camera.width) return "";
  const view = camera.match === null ? "no view to compare" : `${Math.round(camera.match * 100)}% of its view`;
  return `${camera.width}×${camera.height}, ${Math.round(camera.rate)} fps, ${view}`;
}

function updateCard(card, camera) {
  card.camera = camera;
  card.className = camera.since ? `fault ${camera.state}` : camera.state;
  setText(find(".name", card), camera.name);
  setText(find(".state", card), nameState(camera.state));
  setText(find(".detail", card), describeCamera(camera));
  loadPicture(card);
}

function makeEntry(event) {
  const entry = find("#event").content.firstElementChild.cloneNode(true);
  const [healthy, raised] = entry.querySelectorAll("figure");
  const source = `picture.jpg?event=${event.number}`;
  for (const [figure, exists, address] of [
    [healthy, event.hasHealthy, `${source}&healthy=1`],
    [raised, event.hasPicture, source],
  ]) {
    if (exists) find("a", figure).href = find("img", figure).src = address;
    else figure.remove();
  }
  find(".pair", entry).hidden = !event.hasPicture && !event.hasHealthy;
  find(".name", entry).textContent = event.camera;
  find(".state", entry).textContent = nameState(event.event);
  entry.began = new Date(event.began / 1000).toLocaleString();
  return entry;
}

function updateEntry(entry, event) {
  const span = nameSpan((event.ended || latest.now) - event.began);
  const parts = [entry.began, event.ended ? `lasted ${span}` : `open for ${span}`];
  parts.push(event.reason, OUTCOMES[event.outcome] ?? event.outcome);
  entry.classList.toggle("fault", !event.ended);
  setText(find(".detail", entry), parts.filter(Boolean).join(" · "));
}

function summarise(text, isFault) {
  setText(find("#summary"), text);
  find("#summary").classList.toggle("fault", isFault);
}

function show() {
  const matches = (name) => name.toLowerCase().includes(find("#filter").value.trim().toLowerCase());
  const cameras = latest.cameras.filter((camera) => matches(camera.name));
  const events = latest.events.filter((event) => matches(event.camera));
  // The newest fault comes first. Healthy cameras have 0, and keep the file's order.
  cameras.sort((a, b) => b.since - a.since);
  showList(find("#cameras"), cards, cameras, (camera) => camera.id, makeCard, updateCard);
  showList(find("#events"), entries, events, (event) => event.number, makeEntry, updateEntry);
  find("#quiet").hidden = latest.events.length > 0;

  const faults = latest.cameras.filter((camera) => camera.since).length;
  const total = latest.cameras.length;
  const need = faults === 1 ? "needs" : "need";
  summarise(faults ? `${faults} of ${total} ${need} attention` : `${total} watched, no faults`, faults > 0);
  document.title = faults ? `(${faults}) Cameras` : "Cameras";
  updateInspector(latest.cameras);
}

async function poll() {
  try {
    const address = new URL("status.json", location.origin + location.pathname);
    const reply = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) });
    latest = await reply.json();
    document.body.className = "";
    show();
  } catch {
    document.body.className = "stale";
    document.title = "(?) Cameras";
    summarise("The watcher does not answer, so this page is out of date", true);
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

find("#filter").oninput = () => latest && !document.body.className && show();
poll();
