// Adds up the numbers in one file, and writes the total to another.
#include <stdio.h>

int main(int count, char **args) {
    if (count != 3) return 2;
    FILE *in = fopen(args[1], "r"), *out = fopen(args[2], "w");
    long number, total = 0;
    while (fscanf(in, "%ld", &number) == 1) total += number;
    fprintf(out, "%ld\n", total);
    puts("done");
}
