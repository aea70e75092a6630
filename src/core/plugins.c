#include "core/plugins.h"

#include "core/diagnostics.h"
#include "core/settings.h"
#include "support/locks.h"
#include "support/words.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_TOOLS = 64
};

static pthread_mutex_t configure_lock;
static code_address configured[MOST_TOOLS];
static THREAD_LOCAL int configure_depth;

void plugins_init(void) {
    long_lock_init(&configure_lock);
}

bool configuring_here(void) {
    return configure_depth > 0;
}

void configure_once(code_address configure) {
    HOLD_LONG(&configure_lock);
    size_t i = 0;
    while (i < MOST_TOOLS && configured[i] && configured[i] != configure)
        i++;
    if (i == MOST_TOOLS)
        warn("too_many_tools", "only the first %d tools are configured", MOST_TOOLS);
    if (!configure || i == MOST_TOOLS || configured[i])
        return;
    configured[i] = configure;
    configure_depth++;
    configure();
    configure_depth--;
}

static void load(const char *path) {
    void *plugin = dlopen(path, RTLD_NOW | RTLD_NODELETE);
    if (!plugin) {
        diagnose_each(TMR_WARNING, "bad_plugin", "TMR_PLUGINS: cannot load %s", dlerror());
        return;
    }
    void *address = dlsym(plugin, "tmr_configure");
    (void)dlerror();
    code_address configure;
    memcpy(&configure, &address, sizeof address);
    configure_once(configure);
}

void plugins_load(void) {
    static _Atomic(const char *) loaded;
    const char *const list = setting_text(SETTING_PLUGINS);
    bool is_new = load_acquire(&loaded) != list && !configuring_here();
    struct word word;
    for (const char *rest = list; is_new && word_next(&rest, ":,;", &word);) {
        char *path = strndup(word.text, word.length);
        if (path)
            load(path);
        else
            (void)report_no_memory();
        free(path);
    }
    if (is_new)
        store_release(&loaded, list);
    if (!configuring_here())
        configure_once(tmr_configure);
}
