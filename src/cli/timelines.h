/* Joins the timelines of several processes into one file. */
#ifndef TMR_CLI_TIMELINES_H
#define TMR_CLI_TIMELINES_H

#include <stdbool.h>

/* A timeline is a JSON array, and a profile an object. Only a regular file is looked at. */
bool is_timeline(const char *path);

void timelines_join(int count, char **files, const char *output);

#endif
