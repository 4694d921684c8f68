/* Numbers as decimal text, several times sooner than printf and whatever the locale. Each function
 * writes at most G_ASCII_DTOSTR_BUF_SIZE bytes, and returns the end of its text. */
#pragma once

#include <glib.h>

char *gst_npp_digits_write_whole(char *text, guint64 number);

/* As "%.17g" does, so that it reads back exactly. */
char *gst_npp_digits_write_real(char *text, double number);
