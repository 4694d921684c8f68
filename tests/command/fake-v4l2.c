/* Preloaded, it answers every V4L2 request as a webcam would, so that v4l2src can capture from a
 * link to /dev/zero. Its pictures are black, or the JPEG in the file that FAKE_V4L2_JPEG names.
 * It writes the rate that it captures at to the file "rate". There is one device, and one user of
 * it at a time. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define BUFFERS 4
#define BUFFER_BYTES (1 << 20)

static const __u32 formats[] = {V4L2_PIX_FMT_MJPEG, V4L2_PIX_FMT_YUYV};
static const struct v4l2_frmsize_discrete sizes[] = {{640, 480}, {320, 240}, {160, 120}};
static const __u32 rates[] = {30, 10, 5};

/* Neither the first nor the largest nor the fastest. */
static __u32 format = V4L2_PIX_FMT_YUYV;
static struct v4l2_frmsize_discrete size = {320, 240};
static __u32 rate = 10;
static __u32 queue[BUFFERS], queued, dequeued, picture_bytes;

static int negotiate_format(struct v4l2_pix_format *pixels) {
  struct v4l2_frmsize_discrete nearest = sizes[0];
  for (size_t i = 0; i < COUNT(sizes); i++)
    if (sizes[i].width >= pixels->width)
      nearest = sizes[i];
  int is_raw = pixels->pixelformat != V4L2_PIX_FMT_MJPEG;
  *pixels = (struct v4l2_pix_format){.width = nearest.width,
                                     .height = nearest.height,
                                     .pixelformat = formats[is_raw],
                                     .field = V4L2_FIELD_NONE,
                                     .bytesperline = is_raw ? 2 * nearest.width : 0,
                                     .sizeimage = 2 * nearest.width * nearest.height,
                                     .colorspace = V4L2_COLORSPACE_SRGB};
  return 0;
}

/* A file in memory takes the device's place, so that mmap() and poll() need no help. */
static int make_buffers(int device, struct v4l2_requestbuffers *request) {
  if (request->memory != V4L2_MEMORY_MMAP)
    return EINVAL;
  queued = dequeued = 0;
  if (request->count == 0)
    return 0;
  request->count = BUFFERS;
  static char picture[BUFFER_BYTES];
  picture_bytes = 2 * size.width * size.height;
  for (__u32 i = 0; i < picture_bytes; i++)
    picture[i] = (char)(i % 2 ? 128 : 16);
  const char *path = getenv("FAKE_V4L2_JPEG");
  if (format == V4L2_PIX_FMT_MJPEG && path) {
    int jpeg = open(path, O_RDONLY | O_CLOEXEC);
    picture_bytes = (__u32)read(jpeg, picture, sizeof picture);
    close(jpeg);
  }
  int memory = memfd_create("frames", MFD_CLOEXEC);
  int error = 0;
  for (int i = 0; i < BUFFERS; i++)
    error |= write(memory, picture, sizeof picture) < 0;
  dup2(memory, device);
  close(memory);
  return error ? ENOMEM : 0;
}

static int describe_buffer(struct v4l2_buffer *buffer) {
  buffer->length = BUFFER_BYTES;
  buffer->m.offset = buffer->index * BUFFER_BYTES;
  buffer->field = V4L2_FIELD_NONE;
  return 0;
}

static int dequeue(struct v4l2_buffer *buffer) {
  usleep(1000000 / rate);
  if (dequeued == __atomic_load_n(&queued, __ATOMIC_ACQUIRE))
    return EAGAIN;
  buffer->sequence = dequeued;
  buffer->index = queue[dequeued++ % BUFFERS];
  buffer->bytesused = picture_bytes;
  return describe_buffer(buffer);
}

static int enumerate(unsigned request, void *argument) {
  /* Each of these structures begins with its index. */
  __u32 index = *(__u32 *)argument;
  if (request == VIDIOC_ENUM_FMT && index < COUNT(formats)) {
    ((struct v4l2_fmtdesc *)argument)->pixelformat = formats[index];
  } else if (request == VIDIOC_ENUM_FRAMESIZES && index < COUNT(sizes)) {
    ((struct v4l2_frmsizeenum *)argument)->type = V4L2_FRMSIZE_TYPE_DISCRETE;
    ((struct v4l2_frmsizeenum *)argument)->discrete = sizes[index];
  } else if (request == VIDIOC_ENUM_FRAMEINTERVALS && index < COUNT(rates)) {
    ((struct v4l2_frmivalenum *)argument)->type = V4L2_FRMIVAL_TYPE_DISCRETE;
    ((struct v4l2_frmivalenum *)argument)->discrete = (struct v4l2_fract){1, rates[index]};
  } else if (request == VIDIOC_ENUMINPUT && index == 0) {
    ((struct v4l2_input *)argument)->type = V4L2_INPUT_TYPE_CAMERA;
  } else {
    return EINVAL;
  }
  return 0;
}

static int answer_format(unsigned request, struct v4l2_format *argument) {
  struct v4l2_pix_format *pixels = &argument->fmt.pix;
  if (argument->type != V4L2_BUF_TYPE_VIDEO_CAPTURE)
    return EINVAL;
  if (request == VIDIOC_G_FMT)
    *pixels = (struct v4l2_pix_format){size.width, size.height, format};
  negotiate_format(pixels);
  if (request == VIDIOC_S_FMT) {
    format = pixels->pixelformat;
    size = (struct v4l2_frmsize_discrete){pixels->width, pixels->height};
  }
  return 0;
}

static int answer_rate(unsigned request, struct v4l2_captureparm *parameters) {
  if (request == VIDIOC_S_PARM && parameters->timeperframe.numerator > 0)
    rate = parameters->timeperframe.denominator / parameters->timeperframe.numerator;
  parameters->capability = V4L2_CAP_TIMEPERFRAME;
  parameters->timeperframe = (struct v4l2_fract){1, rate};
  return 0;
}

static int note_rate(void) {
  FILE *file = fopen("rate", "we");
  if (!file)
    return errno;
  fprintf(file, "%u", rate);
  fclose(file);
  return 0;
}

/* Returns an error number, or 0. */
static int answer(int device, unsigned request, void *argument) {
  const __u32 abilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING;
  switch (request) {
  case VIDIOC_QUERYCAP:
    *(struct v4l2_capability *)argument = (struct v4l2_capability){
        "fake", "Fake webcam", .capabilities = abilities, .device_caps = abilities};
    return 0;
  case VIDIOC_ENUM_FMT:
  case VIDIOC_ENUM_FRAMESIZES:
  case VIDIOC_ENUM_FRAMEINTERVALS:
  case VIDIOC_ENUMINPUT:
    return enumerate(request, argument);
  case VIDIOC_G_FMT:
  case VIDIOC_TRY_FMT:
  case VIDIOC_S_FMT:
    return answer_format(request, argument);
  case VIDIOC_G_PARM:
  case VIDIOC_S_PARM:
    return answer_rate(request, &((struct v4l2_streamparm *)argument)->parm.capture);
  case VIDIOC_REQBUFS:
    return make_buffers(device, argument);
  case VIDIOC_QUERYBUF:
    return describe_buffer(argument);
  case VIDIOC_QBUF:
    queue[queued % BUFFERS] = ((struct v4l2_buffer *)argument)->index;
    ((struct v4l2_buffer *)argument)->flags |= V4L2_BUF_FLAG_QUEUED;
    __atomic_add_fetch(&queued, 1, __ATOMIC_RELEASE);
    return 0;
  case VIDIOC_DQBUF:
    return dequeue(argument);
  case VIDIOC_STREAMON:
    return note_rate();
  case VIDIOC_G_INPUT:
  case VIDIOC_STREAMOFF:
    return 0;
  default:
    return ENOTTY;
  }
}

__attribute__((visibility("default"))) int ioctl(int fd, unsigned long request, ...) {
  va_list arguments;
  va_start(arguments, request);
  void *argument = va_arg(arguments, void *);
  va_end(arguments);
  if (_IOC_TYPE(request) != 'V')
    return (int)syscall(SYS_ioctl, fd, request, argument);
  errno = answer(fd, (unsigned)request, argument);
  return errno ? -1 : 0;
}
