/* A program that knows nothing of tmr. heavy() does three times the work of light(). */
#include "work.h"

#include <pthread.h>
#include <stdlib.h>

APART double series(long terms) {
    double total = 0;
    for (long i = 1; i <= terms; i++)
        total += 1 / (double)i;
    return total;
}

APART double heavy(long terms) {
    return series(3 * terms);
}

APART double light(long terms) {
    return series(terms);
}

APART void *work(void *result) {
    while (milliseconds_on(CLOCK_THREAD_CPUTIME_ID) < 3000)
        *(double *)result += heavy(15000000) + light(15000000);
    return NULL;
}

int main(int count, char **arguments) {
    double results[2] = {0};
    pthread_t thread;
    if (count > 1 && pthread_create(&thread, NULL, work, &results[1]) != 0)
        return EXIT_FAILURE;
    work(&results[0]);
    if (count > 1)
        (void)pthread_join(thread, NULL);
    return results[0] > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
