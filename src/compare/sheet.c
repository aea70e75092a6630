#include "compare/sheet.h"

#include "formats/label.h"
#include "support/utf8.h"

#include <stdlib.h>
#include <string.h>

#define COLUMN_GAP 2

static void put_markdown(FILE *stream, const char *text) {
    for (; text[0] == ' ' && text[1] == ' '; text += 2)
        (void)fputs("&emsp;", stream);
    for (; *text; text++)
        (void)fprintf(stream, strchr("\\`*_[]<>&|~#$@!", *text) ? "\\%c" : "%c", *text);
}

/* A blank line parts tables and lists. */
static void begin_block(struct sheet *sheet, bool is_list) {
    if (sheet->has_content && !(is_list && sheet->is_in_list))
        (void)fputc('\n', sheet->stream);
    sheet->has_content = true;
    sheet->is_in_list = is_list;
}

void sheet_add_cell(struct sheet *sheet, const char *text) {
    utf8_add_printable(&sheet->cells, text);
    buffer_add_bytes(&sheet->cells, "", 1);
}

void sheet_end_cell(struct sheet *sheet) {
    sheet_add_cell(sheet, buffer_text(&sheet->text));
    buffer_truncate(&sheet->text, 0);
}

void sheet_end_sentence(struct sheet *sheet) {
    sheet_end_cell(sheet);
    begin_block(sheet, true);
    if (sheet->is_markdown) {
        (void)fputs("- ", sheet->stream);
        put_markdown(sheet->stream, buffer_text(&sheet->cells));
    } else {
        (void)fputs(buffer_text(&sheet->cells), sheet->stream);
    }
    (void)fputc('\n', sheet->stream);
    buffer_truncate(&sheet->cells, 0);
}

/* ---- Tables ---- */

#define FOR_EACH_CELL(cell, sheet)                                                                 \
    for (const char *(cell) = (sheet)->cells.bytes;                                                \
         (cell) < (sheet)->cells.bytes + (sheet)->cells.length; (cell) += strlen(cell) + 1)

static void print_markdown_table(const struct sheet *sheet, const char *alignments) {
    size_t columns = strlen(alignments);
    size_t count = 0;
    FOR_EACH_CELL(cell, sheet) {
        (void)fputs("| ", sheet->stream);
        put_markdown(sheet->stream, cell);
        (void)fputs(++count % columns ? " " : " |\n", sheet->stream);
        for (size_t i = 0; count == columns && i <= columns; i++)
            (void)fputs(i == columns           ? "|\n"
                        : alignments[i] == 'l' ? "|---"
                                               : "|--:",
                        sheet->stream);
    }
}

static void print_plain_table(const struct sheet *sheet, const char *alignments, size_t *widths) {
    size_t columns = strlen(alignments);
    size_t count = 0;
    FOR_EACH_CELL(cell, sheet) {
        size_t *width = &widths[count++ % columns];
        if (label_width(cell) > *width)
            *width = label_width(cell);
    }
    size_t spaces = 0; /* put off, so that no line ends with any */
    FOR_EACH_CELL(cell, sheet) {
        size_t column = count++ % columns;
        size_t padding = widths[column] - label_width(cell);
        bool is_right = alignments[column] == 'r';
        spaces += is_right ? padding : 0;
        if (*cell) {
            (void)fprintf(sheet->stream, "%*s%s", (int)spaces, "", cell);
            spaces = 0;
        }
        spaces += (is_right ? 0 : padding) + COLUMN_GAP;
        if (column + 1 == columns) {
            (void)fputc('\n', sheet->stream);
            spaces = 0;
        }
    }
}

void sheet_end_table(struct sheet *sheet, const char *alignments) {
    size_t *widths = calloc(strlen(alignments), sizeof *widths);
    sheet->cells.failed |= !widths;
    begin_block(sheet, false);
    if (widths && !sheet->cells.failed) {
        if (sheet->is_markdown)
            print_markdown_table(sheet, alignments);
        else
            print_plain_table(sheet, alignments, widths);
    }
    free(widths);
    buffer_truncate(&sheet->cells, 0);
}

bool sheet_end(struct sheet *sheet) {
    bool whole = !sheet->text.failed && !sheet->cells.failed;
    buffer_release(&sheet->text);
    buffer_release(&sheet->cells);
    return whole;
}
