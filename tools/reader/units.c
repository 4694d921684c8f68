#define _GNU_SOURCE
#include "tools/reader/units.h"

#include <libavutil/intreadwrite.h>

int units_get_length_size(const AVCodecParameters *codec) {
  int place = codec->codec_id == AV_CODEC_ID_H264 ? 4 : 21;
  return codec->extradata_size > place && codec->extradata[0] == 1
             ? (codec->extradata[place] & 3) + 1
             : 0;
}

static gboolean next_by_length(Bytes *rest, int length_size, Bytes *unit) {
  if (rest->end - rest->data <= length_size)
    return FALSE;
  /* A packet has padding after its end. */
  size_t length = AV_RB32(rest->data) >> 8 * (4 - length_size);
  const guint8 *data = rest->data + length_size;
  if (length > (size_t)(rest->end - data))
    return FALSE;
  *unit = (Bytes){data, data + length};
  rest->data = unit->end;
  return TRUE;
}

static gboolean next_by_start_code(Bytes *rest, Bytes *unit) {
  static const guint8 code[] = {0, 0, 1};
  const guint8 *start = memmem(rest->data, rest->end - rest->data, code, sizeof code);
  if (!start)
    return FALSE;
  start += sizeof code;
  const guint8 *next = memmem(start, rest->end - start, code, sizeof code);
  rest->data = next ? next : rest->end;
  *unit = (Bytes){start, rest->data};
  while (unit->end > start && unit->end[-1] == 0)
    unit->end--;
  return TRUE;
}

gboolean units_next(Bytes *rest, int length_size, Bytes *unit) {
  while (length_size ? next_by_length(rest, length_size, unit) : next_by_start_code(rest, unit))
    if (unit->end > unit->data)
      return TRUE;
  return FALSE;
}
