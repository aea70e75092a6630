#include "formats/label.h"

#include "formats/signature.h"
#include "support/utf8.h"

void label_add(struct buffer *text, const char *label, bool signature, size_t width) {
    struct buffer printable = {0};
    utf8_add_printable(&printable, *label ? label : "\"\"");
    if (signature && printable.bytes)
        signature_add(text, printable.bytes, width);
    else
        add_without_middle(text, buffer_text(&printable), width);
    text->failed |= printable.failed;
    buffer_release(&printable);
}
