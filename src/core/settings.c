#include "core/settings.h"

#include "core/diagnostics.h"
#include "core/path.h"
#include "core/setting_value.h"
#include "core/state.h"
#include "profile/host.h"
#include "storage/name.h"
#include "support/clock.h"
#include "support/guard.h"
#include "support/locks.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "TMR_"

enum {
    NEAR_MISS_EDITS = 2
};

struct setting {
    tmr_setting declared;
    _Atomic(const char *) given, text;
    _Atomic uint64_t number;
    _Atomic bool is_given;
    _Atomic(struct setting *) next;
};

static struct setting core[CORE_SETTING_COUNT] = {
    [SETTING_ENABLED] = {{"TMR_ENABLED", TMR_SETTING_SWITCH, "on", "off: calls measure nothing"}},
    [SETTING_COMPONENTS] = {{"TMR_COMPONENTS", TMR_SETTING_TEXT, "wall_clock",
                             "the default set of components"}},
    [SETTING_OUTPUT] = {{"TMR_OUTPUT", TMR_SETTING_PATH, "tmr-%n-%p.json",
                         "the profile: a path, or none"}},
    [SETTING_REPORT] = {{"TMR_REPORT", TMR_SETTING_PATH, "stderr",
                         "the text tree at exit: stderr, stdout, a path, or none"}},
    [SETTING_PLUGINS] = {{"TMR_PLUGINS", TMR_SETTING_TEXT, "",
                          "shared objects that register components"}},
    [SETTING_SNAPSHOT_INTERVAL] = {{"TMR_SNAPSHOT_INTERVAL", TMR_SETTING_DURATION, "off",
                                    "rewrite the profile this often", .least = MILLISECOND}},
    [SETTING_SIGNALS] = {{"TMR_SIGNALS", TMR_SETTING_SWITCH, "off",
                          "write the profile on SIGTERM and SIGINT"}},
    [SETTING_MAX_DEPTH] = {{"TMR_MAX_DEPTH", TMR_SETTING_COUNT, "256",
                            "deeper regions fold into an overflow node", 1, 400}},
    [SETTING_MAX_NODES] = {{"TMR_MAX_NODES", TMR_SETTING_COUNT, "2000000",
                            "further regions fold into an overflow node", 1, 1000000000}},
    [SETTING_MAX_FUNCTIONS] = {{"TMR_MAX_FUNCTIONS", TMR_SETTING_COUNT, "200000",
                                "further call paths fold into an overflow node", 1, 1000000000}},
    [SETTING_ADOPT_MAIN] =
        {{"TMR_ADOPT_MAIN", TMR_SETTING_SWITCH, "on",
          "the work of a thread with no open region goes under the main thread's"}},
    [SETTING_FOLD] = {{"TMR_FOLD", TMR_SETTING_SWITCH, "off",
                       "regions such as step 1 and step 2 are laps of one node, step *"}},
};

static struct arena arena;

static struct setting *next_of(const struct setting *setting) {
    return load_acquire(&setting->next);
}

static struct setting *find(struct word name) {
    struct setting *setting = core;
    while (setting && (strncmp(setting->declared.name, name.text, name.length) != 0 ||
                       setting->declared.name[name.length] != '\0'))
        setting = next_of(setting);
    return setting;
}

static struct setting *find_named(const char *name) {
    return find((struct word){name, strlen(name)});
}

/* ---- Values ---- */

/* Job scripts and container files often pass the quotes along. */
static const char *intern_tidied(const char *value) {
    struct word word = word_trimmed(value);
    if (word.length >= 2 && strchr("\"'", word.text[0]) &&
        word.text[word.length - 1] == word.text[0])
        word = (struct word){word.text + 1, word.length - 2};
    char *copy = strndup(word.text, word.length);
    const char *tidied = copy ? text_intern(copy) : NULL;
    free(copy);
    return tidied;
}

static tmr_status store(struct setting *setting, const char *given,
                        const struct setting_value *reading) {
    if (reading->complaint.length > 0) {
        diagnose_each(TMR_WARNING, "bad_setting", "%s=\"%.80s\" is ignored: it takes %s",
                      setting->declared.name, given, buffer_text(&reading->complaint));
        return TMR_INVALID;
    }
    bool complete = !reading->text.failed && !reading->complaint.failed;
    const char *text = complete ? text_intern(buffer_text(&reading->text)) : NULL;
    if (!text)
        return report_no_memory();
    HOLD(LOCK_SETTINGS);
    store_release(&setting->given, given);
    store_release(&setting->text, text);
    store_relaxed(&setting->number, reading->number);
    return TMR_OK;
}

/* An empty value stands for the default. */
static tmr_status assign(struct setting *setting, const char *value) {
    const char *given = intern_tidied(value);
    if (!given)
        return report_no_memory();
    store_relaxed(&setting->is_given, *given != 0);
    if (!*given)
        given = setting->declared.default_value;
    struct setting_value reading = {0};
    setting_value_read(&setting->declared, given, &reading);
    tmr_status status = store(setting, given, &reading);
    setting_value_release(&reading);
    return status;
}

static void initialize(struct setting *setting) {
    /* The default first stands as written, which needs no memory. */
    struct setting_value reading = {0};
    setting_value_read(&setting->declared, setting->declared.default_value, &reading);
    store_relaxed(&setting->number, reading.number);
    store_release(&setting->given, setting->declared.default_value);
    store_release(&setting->text, setting->declared.default_value);
    setting_value_release(&reading);

    /* A set-uid program must not load code or write files where its caller says. */
    const char *value = secure_getenv(setting->declared.name);
    if (!value || assign(setting, value) != TMR_OK)
        (void)assign(setting, "");
}

/* ---- The table ---- */

void settings_init(void) {
    for (size_t i = 0; i < CORE_SETTING_COUNT; i++) {
        store_release(&core[i].next, i + 1 < CORE_SETTING_COUNT ? &core[i + 1] : NULL);
        initialize(&core[i]);
    }
}

static struct setting *new_setting(const tmr_setting *declaration) {
    tmr_setting copy = *declaration;
    const char **texts[] = {&copy.name, &copy.default_value, &copy.description, &copy.choices};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (!(*texts[i] = text_intern(*texts[i] ? *texts[i] : "")))
            return NULL;
    HOLD(LOCK_SETTINGS);
    struct setting *setting = ARENA_NEW(&arena, struct setting);
    if (setting)
        setting->declared = copy;
    return setting;
}

tmr_status settings_declare(const tmr_setting *declaration) {
    if (strncmp(declaration->name, PREFIX, strlen(PREFIX)) != 0 || !declaration->default_value ||
        (unsigned)declaration->type > TMR_SETTING_SHARE)
        return TMR_INVALID;
    if (find_named(declaration->name))
        return TMR_OK;
    struct setting *setting = new_setting(declaration);
    if (!setting)
        return report_no_memory();
    initialize(setting);
    HOLD(LOCK_SETTINGS);
    struct setting *last = core;
    while (next_of(last))
        last = next_of(last);
    store_release(&last->next, setting);
    return TMR_OK;
}

static struct guess guess_name(struct word name) {
    struct guess guess = {.typed = name};
    for (const struct setting *setting = core; setting; setting = next_of(setting))
        guess_consider(&guess, setting->declared.name);
    return guess;
}

static void warn_of_name(struct guess guess) {
    diagnose_each(TMR_WARNING, "unknown_setting", "there is no setting %.*s (the nearest is %s)",
                  guess.typed.length < 80 ? (int)guess.typed.length : 80, guess.typed.text,
                  guess.nearest);
}

tmr_status settings_change(const char *name, const char *value) {
    struct setting *setting = find_named(name);
    if (setting)
        return assign(setting, value);
    warn_of_name(guess_name(word_trimmed(name)));
    return TMR_INVALID;
}

static const char *current_text(const struct setting *setting, enum writer writer) {
    const char *text = load_acquire(&setting->text);
    if (setting->declared.type == TMR_SETTING_PATH && process_is_quiet())
        return PATH_NONE;
    if (setting->declared.type != TMR_SETTING_PATH || strcmp(text, PATH_NONE) == 0 ||
        strcmp(text, PATH_STDERR) == 0 || strcmp(text, PATH_STDOUT) == 0)
        return text;
    struct buffer path = {0};
    path_expand(&path, text, writer == WRITER_PROCESS);
    if (writer != WRITER_ANYONE)
        path_keep_from_other_copies(&path);
    text = path.failed ? NULL : text_intern(buffer_text(&path));
    buffer_release(&path);
    return text;
}

const char *setting_text(enum setting_id id) {
    return current_text(&core[id], WRITER_PROCESS);
}

const char *setting_path(const char *name, enum writer writer) {
    const struct setting *setting = find_named(name);
    return setting ? current_text(setting, writer) : NULL;
}

bool setting_names_file(const char *name) {
    const struct setting *setting = find_named(name);
    return setting && strcmp(load_acquire(&setting->text), PATH_NONE) != 0;
}

uint64_t setting_number(enum setting_id id) {
    return load_relaxed(&core[id].number);
}

const char *tmr_setting_get(const char *name) {
    GUARD_THREAD();
    process_prepare();
    const struct setting *setting = name ? find_named(name) : NULL;
    return setting ? current_text(setting, WRITER_PROCESS) : NULL;
}

uint64_t tmr_setting_number(const char *name) {
    GUARD_THREAD();
    process_prepare();
    const struct setting *setting = name ? find_named(name) : NULL;
    return setting ? load_relaxed(&setting->number) : 0;
}

bool setting_is_given(const char *name) {
    const struct setting *setting = find_named(name);
    return setting && load_relaxed(&setting->is_given);
}

const tmr_setting *settings_at(size_t index, const char **given) {
    const struct setting *setting = core;
    for (; setting && index > 0; index--)
        setting = next_of(setting);
    if (setting)
        *given = load_acquire(&setting->given);
    return setting ? &setting->declared : NULL;
}

json_t *settings_describe(void) {
    json_t *object = json_object();
    for (const struct setting *setting = core; setting; setting = next_of(setting))
        json_object_set_new(object, setting->declared.name,
                            json_from_text(load_acquire(&setting->given)));
    return object;
}

/* ---- The environment ---- */

/* Environment modules set some names for every package, to say where it is installed. */
static bool is_ours(const char *variable) {
    static const char *const locations[] = {"ROOT=",    "DIR=", "HOME=",    "PREFIX=", "PATH=",
                                            "VERSION=", "INC=", "INCLUDE=", "LIB=",    "BIN="};
    if (strncmp(variable, PREFIX, strlen(PREFIX)) != 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(locations); i++)
        if (strncmp(variable + strlen(PREFIX), locations[i], strlen(locations[i])) == 0)
            return false;
    return true;
}

bool settings_want_profile(void) {
    static _Atomic enum {
        NOT_LOOKED,
        NO_VARIABLE,
        HAS_VARIABLE
    } environment;
    if (load_relaxed(&environment) == NOT_LOOKED) {
        char **variable = environ;
        while (variable && *variable && !is_ours(*variable))
            variable++;
        environment = variable && *variable ? HAS_VARIABLE : NO_VARIABLE;
    }
    return load_relaxed(&environment) == HAS_VARIABLE || process_has_been(PHASE_STARTING) ||
           process_has_been(PHASE_OFF);
}

void settings_warn_of_unknown(bool near_misses) {
    static _Atomic bool done[2];
    if (atomic_exchange(&done[near_misses], true))
        return;
    for (char **variable = environ; variable && *variable; variable++) {
        struct word name = {*variable, strcspn(*variable, "=")};
        if (!is_ours(*variable) || find(name))
            continue;
        struct guess guess = guess_name(name);
        if ((guess.edits <= NEAR_MISS_EDITS) == near_misses)
            warn_of_name(guess);
    }
}
