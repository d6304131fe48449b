#include "tl-html.h"

#include "tl-text.h"

#include <glib/gi18n.h>

enum {
    MOST_ROWS = 300,
    MOST_CHARACTERS = 600, /* of one text */
    LONG_TEXT = 24,        /* characters, from which a cell's text may wrap anywhere */
};

static const char style_sheet[] =
    "body{font:14px/1.45 Cantarell,system-ui,sans-serif;color:#222;background:#fff;max-width:1000px;"
    "margin:2em auto;padding:0 1.5em}\n"
    "h1{font-size:1.9em;margin:0;overflow-wrap:anywhere}\n"
    "h2{font-size:1.35em;margin:1.8em 0 .5em;padding-bottom:.2em;border-bottom:2px solid #1e7452}\n"
    "h3{font-size:1.05em;margin:1.4em 0 .3em}\n"
    "h2,h3{break-after:avoid}\n"
    "p,figcaption{margin:.4em 0;overflow-wrap:anywhere}\n"
    "nav{margin:1em 0}nav a{color:#1c71d8;margin-right:1em;text-decoration:none;white-space:nowrap}\n"
    ".remark{color:#5e5e5e;font-size:.9em;margin:.2em 0}\n"
    ".good,.bad,.unsure{padding:.4em .8em;border-left:4px solid;break-inside:avoid}\n"
    ".good{border-color:#1e7452;background:#edf7f2}.bad{border-color:#c01c28;background:#fcefef}\n"
    ".unsure{border-color:#c47e10;background:#fdf6e7}\n"
    ".table{overflow-x:auto;margin:.5em 0}\n"
    "table{border-collapse:collapse;font-size:.92em;font-variant-numeric:tabular-nums}\n"
    "th,td{text-align:left;padding:.22em .6em;border-bottom:1px solid #e2e2e2;vertical-align:top}\n"
    "th{border-bottom-color:#888;vertical-align:bottom}td{white-space:nowrap}tr{break-inside:avoid}\n"
    ".number{text-align:right}td.long{white-space:normal;overflow-wrap:anywhere;min-width:11em}\n"
    ".alarming{color:#c01c28;font-weight:bold}\n"
    "figure{margin:1em 0;break-inside:avoid}\n"
    "img{display:block;max-width:100%;box-sizing:border-box;border:1px solid #ddd}\n"
    "@page{margin:14mm}\n"
    "@media print{body{font-size:8.5pt;max-width:none;margin:0;padding:0}nav{display:none}.table{overflow:visible}"
    "th,td{padding:.2em .4em}table.wide{font-size:.74em}.wide td{white-space:normal}.wide td.long{min-width:7em}"
    "img{max-height:230mm;object-fit:contain;object-position:left}}\n";

static void append_text(GString *out, const char *text)
{
    g_autofree char *printable = tl_text_dup_printable(text);
    bool is_cut = g_utf8_strlen(printable, -1) > MOST_CHARACTERS;
    g_autofree char *escaped =
        g_markup_escape_text(printable, is_cut ? g_utf8_offset_to_pointer(printable, MOST_CHARACTERS) - printable : -1);
    g_string_append(g_string_append(out, escaped), is_cut ? "…" : "");
}

static void append_element(GString *out, const char *tag, const char *style, const char *text)
{
    g_string_append_printf(out, style[0] != '\0' ? "<%s class=\"%s\">" : "<%s%s>", tag, style);
    append_text(out, text);
    g_string_append_printf(out, "</%s>", tag);
}

void tl_html_init(TlHtml *self)
{
    *self = (TlHtml){ g_string_new(NULL), g_string_new(NULL) };
}

void tl_html_clear(TlHtml *self)
{
    g_string_free(self->body, TRUE);
    g_string_free(self->contents, TRUE);
}

void tl_html_add_section(TlHtml *self, const char *title)
{
    g_string_append_printf(self->contents, "<a href=\"#section-%u\">", ++self->n_sections);
    append_text(self->contents, title);
    g_string_append(self->contents, "</a>\n");
    g_string_append_printf(self->body, "\n<h2 id=\"section-%u\">", self->n_sections);
    append_text(self->body, title);
    g_string_append(self->body, "</h2>\n");
}

void tl_html_add_heading(TlHtml *self, const char *title)
{
    append_element(self->body, "h3", "", title);
}

void tl_html_add_text(TlHtml *self, const char *style, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text != NULL ? text : "", "\n", -1);
    for (char **line = lines; *line != NULL; line++) {
        append_element(self->body, "p", style, *line);
        g_string_append_c(self->body, '\n');
    }
}

static void add_row(TlHtml *self, const TlTable *table, const TlCell *cells)
{
    g_autoptr(GString) label = g_string_new(NULL);
    g_string_append(self->body, "<tr>");
    for (size_t i = 0; i < table->n_shown; i++) {
        const TlCell *cell = &cells[table->shown[i].index];
        tl_table_append_label(table, cell, g_string_truncate(label, 0));
        const char *shape = !tl_cell_is_text(cell) ? "number" : g_utf8_strlen(label->str, -1) > LONG_TEXT ? "long" : "";
        g_autofree char *style = g_strjoin(" ", shape, cell->is_alarming ? "alarming" : NULL, NULL);
        append_element(self->body, "td", g_strstrip(style), label->str);
    }
    g_string_append(self->body, "</tr>\n");
}

static void add_rows(TlHtml *self, TlTable *table)
{
    enum {
        MANY_COLUMNS = 9 /* which need smaller type on paper */
    };
    g_string_append_printf(self->body, "<div class=\"table\"><table%s><thead><tr>",
                           table->n_shown >= MANY_COLUMNS ? " class=\"wide\"" : "");
    for (size_t i = 0; i < table->n_shown; i++) {
        const TlCell *column = &table->columns[table->shown[i].index];
        append_element(self->body, "th", tl_cell_is_text(column) ? "" : "number", column->title);
    }
    g_string_append(self->body, "</tr></thead><tbody>\n");
    const TlCell *cells;
    for (uint64_t row = 0; row < MOST_ROWS && (cells = tl_table_get_row(table, row)) != NULL; row++)
        add_row(self, table, cells);
    g_string_append(self->body, "</tbody></table></div>\n");
}

void tl_html_add_table(TlHtml *self, TlTable *table)
{
    tl_table_arrange(table);
    if (table->length == 0)
        tl_html_add_text(self, "", table->empty_text);
    else
        add_rows(self, table);
    if (table->length > MOST_ROWS) {
        g_autofree char *text = g_strdup_printf(_("Rows shown: %d of %'lu. The window and the command line have all."),
                                                MOST_ROWS, (unsigned long)table->length);
        tl_html_add_text(self, "unsure", text);
    }
    tl_html_add_text(self, "remark", table->remark);
}

void tl_html_add_picture(TlHtml *self, GBytes *png, int width, const char *caption)
{
    if (png == NULL)
        return;
    g_autofree char *digits = g_base64_encode(g_bytes_get_data(png, NULL), g_bytes_get_size(png));
    g_bytes_unref(png);
    g_string_append(self->body, "<figure>");
    append_element(self->body, "figcaption", "", caption);
    g_string_append_printf(self->body, "<img style=\"width:%dpx\" alt=\"", width);
    append_text(self->body, caption);
    g_string_append_printf(self->body, "\" src=\"data:image/png;base64,%s\"/></figure>\n", digits);
}

void tl_html_finish(const TlHtml *self, const char *title, const char *subtitle, GString *out)
{
    g_string_append(out, "<!DOCTYPE html>\n<html><head><meta charset=\"utf-8\"/>\n"
                         "<meta http-equiv=\"Content-Security-Policy\" "
                         "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\"/>\n"
                         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n");
    append_element(out, "title", "", title);
    g_string_append_printf(out, "\n<style>\n%s</style></head><body>\n", style_sheet);
    append_element(out, "h1", "", title);
    append_element(out, "p", "remark", subtitle);
    g_string_append_printf(out, "\n<nav>%s</nav>\n%s</body></html>\n", self->contents->str, self->body->str);
}
