// An interactor that asks for the doubles of as many numbers as its input file says.
#include <stdio.h>

int main(int count, char **args) {
    int questions, answer;
    if (count < 2 || fscanf(fopen(args[1], "r"), "%d", &questions) != 1) return 3;
    for (int number = 0; number < questions; number++) {
        printf("%d\n", number);
        fflush(stdout);
        if (scanf("%d", &answer) != 1 || answer != 2 * number) return 1;
    }
    puts("-1");
}
