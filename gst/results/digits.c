#include "gst/results/digits.h"

#include <math.h>
#include <string.h>

#define SIGNIFICANT 17
#define TEN_TO_THE_17 G_GUINT64_CONSTANT(100000000000000000)

__extension__ typedef unsigned __int128 Wide;

/* Eight digits at once: each step halves every group, and their quotients are by multiplication. */
static inline guint64 eight_digits(guint64 number) {
  guint64 fours = number / 10000 | number % 10000 << 32;
  guint64 hundreds = fours * 10486 >> 20 & 0x7f0000007f;
  guint64 twos = hundreds | (fours - 100 * hundreds) << 16;
  guint64 tens = twos * 103 >> 10 & 0xf000f000f000f;
  return GUINT64_TO_LE(tens | (twos - 10 * tens) << 8 | 0x3030303030303030);
}

static void write_digits(char *text, guint64 number, int length) {
  for (; length >= 8; number /= 100000000) {
    guint64 digits = eight_digits(number % 100000000);
    memcpy(text + (length -= 8), &digits, 8);
  }
  for (; length > 0; number /= 10)
    text[--length] = (char)('0' + number % 10);
}

char *gst_npp_digits_write_whole(char *text, guint64 number) {
  int length = 1;
  for (guint64 power = 10; length < 20 && number >= power; power *= 10)
    length++;
  write_digits(text, number, length);
  return text + length;
}

/* mantissa * 10^decimals / 2^shift, rounded half to even. 2^53 * 10^21 is below 2^123. */
static Wide scale(guint64 mantissa, int decimals, int shift) {
  Wide product = mantissa;
  for (; decimals >= 4; decimals -= 4)
    product *= 10000;
  for (; decimals > 0; decimals--)
    product *= 10;
  return (product + ((Wide)1 << (shift - 1)) - 1 + (product >> shift & 1)) >> shift;
}

char *gst_npp_digits_write_real(char *text, double number) {
  if (number >= 0 && number < 1e15 && number == (double)(guint64)number && !signbit(number))
    return gst_npp_digits_write_whole(text, (guint64)number);
  /* Others may have a sign or an exponent, and figures seldom do. */
  if (!(number >= 1e-3 && number < 1e15))
    return text + strlen(g_ascii_dtostr(text, G_ASCII_DTOSTR_BUF_SIZE, number));

  int exponent;
  guint64 mantissa = (guint64)(frexp(number, &exponent) * 0x1p53);
  /* The digits before the point, or one fewer. 1233 / 4096 is just under log10(2). */
  int point = (exponent - 1 + 4096) * 1233 / 4096 - 1233 + 1;
  Wide scaled = scale(mantissa, SIGNIFICANT - point, 53 - exponent);
  if (scaled >= TEN_TO_THE_17)
    scaled = scale(mantissa, SIGNIFICANT - ++point, 53 - exponent);

  /* Leading zeros come out as digits do. The number is not whole, so a decimal remains. */
  int whole_digits = MAX(point, 1), length = SIGNIFICANT + whole_digits - point;
  write_digits(text + 1, (guint64)scaled, length);
  memmove(text, text + 1, whole_digits);
  text[whole_digits] = '.';
  char *end = text + 1 + length;
  while (end[-1] == '0')
    end--;
  return end;
}
