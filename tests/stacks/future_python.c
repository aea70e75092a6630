/* Makes a program look like an interpreter that tmr does not know. */
const char *Py_GetVersion(void);

const char *Py_GetVersion(void) {
    return "3.99.0 (main)";
}
