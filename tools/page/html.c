/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Text, figures and the frame of a page. */
#include "page/html.h"

#include "common.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

void put_text(FILE *page, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (iscntrl(*at))
            fprintf(page, "\\x%02x", *at);
        else if (strchr("<>&\"'", *at))
            fprintf(page, "&#%d;", *at);
        else
            fputc(*at, page);
    }
}

void begin_page(FILE *page, const char *title, const char *subtitle)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
          "'unsafe-inline'\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n<title>",
          page);
    put_text(page, title);
    fprintf(page, "</title>\n<style>\n%s</style>\n<h1>", PAGE_STYLE);
    put_text(page, title);
    fputs("</h1>\n<p>", page);
    put_text(page, subtitle);
    fputs("</p>\n", page);
}

void end_page(FILE *page)
{
    fputs("<footer>tcalloc " PACKAGE_VERSION "</footer>\n</html>\n", page);
}

const char *size_in_words(double bytes)
{
    static const char *const UNITS[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; fabs(bytes) >= TC_KIB && unit + 1 < TC_COUNT_OF(UNITS); unit++)
        bytes /= TC_KIB;
    return text_of("%.*f %s", unit && fabs(bytes) < 100, bytes, UNITS[unit]);
}

/* With commas between the thousands. */
static const char *count_in_words(double count)
{
    const char *sign = count < 0 ? "-" : "";
    const char *groups = "";
    uint64_t left = (uint64_t)fmin(fabs(count), (double)INT64_MAX);
    for (; left >= 1000; left /= 1000)
        groups = text_of(",%03u%s", (unsigned)(left % 1000), groups);
    return text_of("%s%u%s", sign, (unsigned)left, groups);
}

void put_total(FILE *page, const char *figure, const char *label)
{
    fprintf(page, "<div><b>%s</b>%s</div>\n", figure, label);
}

void put_figures(FILE *page, double bytes, double all_bytes, double blocks)
{
    double share = all_bytes ? fmin(fabs(100 * bytes / all_bytes), 100) : 0;
    fprintf(page,
            "<span class=\"bar\" style=\"--share:%.1f%%\">%.1f%%</span>"
            "<span class=\"figure\" title=\"%.0f bytes\">%s</span><span class=\"figure\">%s</span>",
            share, share, bytes, size_in_words(bytes), count_in_words(blocks));
}

void put_columns(FILE *page, const char *bytes, const char *words)
{
    fprintf(page,
            "<div class=\"row columns\"><span>share</span><span class=\"figure\">%s</span>"
            "<span class=\"figure\">blocks</span><span class=\"words\">%s</span></div>\n",
            bytes, words);
}
