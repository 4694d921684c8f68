/* The logs' numbers against the C library's. */
#include "gst/results/digits.h"

#include <math.h>

static void check_real(double number) {
  char ours[G_ASCII_DTOSTR_BUF_SIZE], theirs[G_ASCII_DTOSTR_BUF_SIZE];
  *gst_npp_digits_write_real(ours, number) = '\0';
  g_assert_cmpstr(ours, ==, g_ascii_formatd(theirs, sizeof theirs, "%.17g", number));
}

static void check_whole(guint64 number) {
  char ours[G_ASCII_DTOSTR_BUF_SIZE];
  *gst_npp_digits_write_whole(ours, number) = '\0';
  g_autofree char *theirs = g_strdup_printf("%" G_GUINT64_FORMAT, number);
  g_assert_cmpstr(ours, ==, theirs);
}

static void check_around(double number) {
  check_real(nextafter(number, 0));
  check_real(number);
  check_real(nextafter(number, INFINITY));
  check_real(-number);
}

static void test_edges(void) {
  check_around(0);
  for (int power = -80; power <= 80; power++) {
    check_around(pow(10, power));
    check_around(pow(2, power));
  }
  for (guint64 power = 1, i = 0; i < 20; i++, power *= 10) {
    check_whole(power - 1);
    check_whole(power);
  }
  check_whole(G_MAXUINT64);
}

/* Few bits make the exact ties, at which the rounding is to even. */
static void test_at_random(void) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1);
  for (int i = 0; i < 200000; i++) {
    guint64 bits =
        ((guint64)g_rand_int(random) << 32 | g_rand_int(random)) >> g_rand_int_range(random, 0, 64);
    check_whole(bits);
    check_real(ldexp((double)bits, -g_rand_int_range(random, 0, 70)));
    check_real((double)bits / g_rand_int_range(random, 1, 1920 * 1080));
  }
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/digits/edges-match-printf", test_edges);
  g_test_add_func("/digits/random-numbers-match-printf", test_at_random);
  return g_test_run();
}
