#include "core/path.h"

#include "core/copies.h"
#include "profile/host.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

static _Atomic bool needs_pid;

static void add_literally(struct buffer *pattern, const char *text) {
    for (; *text; text++)
        buffer_repeat(pattern, *text, *text == '%' ? 2 : 1);
}

void path_anchor(struct buffer *anchored, const char *pattern) {
    const char *home = getenv("HOME");
    if (home && strncmp(pattern, "~/", 2) == 0) {
        add_literally(anchored, home);
        pattern++;
    } else if (pattern[0] != '/') {
        char *folder = getcwd(NULL, 0);
        anchored->failed |= !folder && errno == ENOMEM;
        add_literally(anchored, folder ? folder : ".");
        buffer_add(anchored, "/");
        free(folder);
    }
    buffer_add(anchored, pattern);
}

static bool add_field(struct buffer *path, char letter) {
    struct utsname system = {0};
    if (letter == 'n')
        buffer_add(path, program_invocation_short_name);
    else if (letter == 'p')
        buffer_format(path, "%d", getpid());
    else if (letter == 'h' && uname(&system) == 0)
        buffer_add(path, system.nodename);
    else if (letter == 'r')
        buffer_format(path, "%ld", host_rank() < 0 ? 0 : host_rank());
    else if (letter == '%')
        buffer_add(path, "%");
    else
        return false;
    return true;
}

/* out.json becomes out-71.json or out-rank3.json. A pipe or a device is shared. */
static void insert_number(struct buffer *path, const char *prefix, long number) {
    const char *text = buffer_text(path);
    struct stat status;
    bool special = stat(text, &status) == 0 && !S_ISREG(status.st_mode);
    bool alias = strncmp(text, "/dev/std", strlen("/dev/std")) == 0 || strstr(text, "/fd/");
    if (special || alias || path->failed)
        return;
    const char *slash = strrchr(text, '/');
    const char *name = slash ? slash + 1 : text;
    const char *dot = strrchr(name, '.');
    const char *extension = dot && dot > name ? dot : name + strlen(name);
    struct buffer numbered = {0};
    buffer_format(&numbered, "%.*s-%s%ld%s", (int)(extension - text), text, prefix, number,
                  extension);
    buffer_release(path);
    *path = numbered;
}

void path_expand(struct buffer *path, const char *pattern, bool by_rank) {
    bool has_pid = false;
    bool has_rank = false;
    for (; *pattern; pattern++) {
        if (*pattern == '%' && add_field(path, pattern[1])) {
            has_pid |= *++pattern == 'p';
            has_rank |= *pattern == 'r';
        } else {
            buffer_add_bytes(path, pattern, 1);
        }
    }
    if (by_rank && !has_rank && host_is_one_of_many_ranks())
        insert_number(path, "rank", host_rank());
    if (needs_pid && !has_pid)
        insert_number(path, "", getpid());
}

void path_keep_from_other_copies(struct buffer *path) {
    unsigned number = path->failed ? 0 : copies_claim_path(buffer_text(path));
    path->failed = number == 0;
    if (number > 1)
        insert_number(path, "copy", number);
}

void path_make_unique(void) {
    needs_pid = true;
}
