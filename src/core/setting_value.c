#include "core/setting_value.h"

#include "core/path.h"
#include "support/clock.h"
#include "support/parse.h"

#include <inttypes.h>
#include <string.h>

static void read_path(const char *given, struct setting_value *value) {
    struct word word = word_trimmed(given);
    bool on = true;
    const char *unused;
    if (word_is(word, PATH_NONE) || (parse_switch(word, &on, &unused) && !on))
        buffer_add(&value->text, PATH_NONE);
    else if (word_is(word, PATH_STDERR) || word_is(word, PATH_STDOUT))
        buffer_add(&value->text, word_is(word, PATH_STDERR) ? PATH_STDERR : PATH_STDOUT);
    else if (parse_switch(word, &on, &unused))
        buffer_add(&value->complaint, "a path, stderr, stdout or none");
    else if (word.length > 0 && word.text[word.length - 1] == '/')
        buffer_add(&value->complaint, "the path of a file, not of a folder");
    else
        path_anchor(&value->text, given);
}

static void read_switch(struct word word, struct setting_value *value) {
    bool on = false;
    const char *nearest = NULL;
    if (!parse_switch(word, &on, &nearest))
        buffer_format(&value->complaint, "on or off (did you mean \"%s\"?)", nearest);
    value->number = on;
    buffer_add(&value->text, on ? "on" : "off");
}

static bool is_in_range(const tmr_setting *setting, uint64_t number) {
    return number >= setting->least && (!setting->most || number <= setting->most);
}

static void read_count(const tmr_setting *setting, struct word word, struct setting_value *value) {
    if (parse_count(word, &value->number) && is_in_range(setting, value->number))
        return;
    buffer_format(&value->complaint, "a whole number from %" PRIu64, setting->least);
    if (setting->most)
        buffer_format(&value->complaint, " to %" PRIu64, setting->most);
}

static void read_duration(const tmr_setting *setting, struct word word,
                          struct setting_value *value) {
    bool may_be_off = strcmp(setting->default_value, "off") == 0;
    if (parse_duration(word, &value->number) &&
        (is_in_range(setting, value->number) || (may_be_off && value->number == 0)))
        return;
    if (setting->most)
        buffer_format(&value->complaint, "a time from %" PRIu64 "us to %" PRIu64 "ms",
                      setting->least / MICROSECOND, setting->most / MILLISECOND);
    else
        buffer_add(&value->complaint, "a time such as 500ms, 30s or 5min");
    buffer_add(&value->complaint, may_be_off ? ", or off" : "");
}

static void read_choice(const tmr_setting *setting, struct word word, struct setting_value *value) {
    const char *list = setting->choices;
    for (struct word choice; word_next(&list, WORD_LIST_SEPARATORS, &choice); value->number++) {
        buffer_truncate(&value->text, 0);
        buffer_add_bytes(&value->text, choice.text, choice.length);
        if (word_is(word, buffer_text(&value->text)))
            return;
    }
    buffer_format(&value->complaint, "one of: %s", setting->choices);
}

void setting_value_read(const tmr_setting *setting, const char *given,
                        struct setting_value *value) {
    switch (setting->type) {
    case TMR_SETTING_SWITCH:
        read_switch(word_trimmed(given), value);
        return;
    case TMR_SETTING_PATH:
        read_path(given, value);
        return;
    case TMR_SETTING_CHOICE:
        read_choice(setting, word_trimmed(given), value);
        return;
    case TMR_SETTING_COUNT:
        read_count(setting, word_trimmed(given), value);
        break;
    case TMR_SETTING_DURATION:
        read_duration(setting, word_trimmed(given), value);
        break;
    case TMR_SETTING_SHARE:
        if (!parse_share(word_trimmed(given), &value->number))
            buffer_add(&value->complaint, "a share from 0% to 100%, such as 10% or 0.1");
        break;
    case TMR_SETTING_TEXT:
        break;
    }
    buffer_add(&value->text, given);
}

void setting_value_release(struct setting_value *value) {
    buffer_release(&value->text);
    buffer_release(&value->complaint);
}
