/* TMR_LIBRARY_LOG: the shared objects that are loaded at the end, one a line. */
#include "adapters/logs.h"
#include "support/utf8.h"

#include <link.h>
#include <string.h>

#define SETTING "TMR_LIBRARY_LOG"

static int add_line(struct dl_phdr_info *object, size_t size, void *text) {
    if (strchr(object->dlpi_name, '/')) { /* the program and the vDSO have no path */
        utf8_add_printable(text, object->dlpi_name);
        buffer_add(text, "\n");
    }
    return 0;
}

static void write_log(void *context) {
    struct buffer text = {0};
    (void)dl_iterate_phdr(add_line, &text);
    log_write(SETTING, &text);
}

static void configure(void) {
    (void)tmr_subscribe(&(tmr_subscriber){.size = sizeof(tmr_subscriber), .on_finish = write_log},
                        NULL);
}

const struct log library_log = {
    {SETTING, TMR_SETTING_PATH, "none", "a file for the libraries that were loaded"}, configure};
