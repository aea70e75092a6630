/* A library whose one hidden function is called WORKER. */
#include "work.h"

APART void WORKER(double milliseconds) {
    burn(milliseconds);
}

void enter(double milliseconds);

void enter(double milliseconds) {
    WORKER(milliseconds);
}
