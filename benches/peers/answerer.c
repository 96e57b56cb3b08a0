// The solution that asker.c talks to.
#include <stdio.h>

int main(void) {
    for (int number; scanf("%d", &number) == 1 && number >= 0; fflush(stdout)) printf("%d\n", 2 * number);
}
