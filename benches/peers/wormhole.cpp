// A plain contest solution: O(1) for each flip, with scanf and printf.
#include <algorithm>
#include <cstdio>
#include <vector>

int main() {
    int R, C, Q;
    if (scanf("%d %d %d", &R, &C, &Q) != 3) return 1;
    std::vector<char> grid((size_t)R * C + 1);
    std::vector<int> in_row(R), in_column(C);
    for (int r = 0; r < R; r++) {
        if (scanf("%s", &grid[(size_t)r * C]) != 1) return 1;
        for (int c = 0; c < C; c++)
            if (grid[(size_t)r * C + c] == 'O') in_row[r]++, in_column[c]++;
    }
    auto plain_row = [&](int r) { return in_row[r] == 0 || in_row[r] == C; };
    auto plain_column = [&](int c) { return in_column[c] == 0 || in_column[c] == R; };
    int rows = 0, columns = 0;
    for (int r = 0; r < R; r++) rows += plain_row(r);
    for (int c = 0; c < C; c++) columns += plain_column(c);
    for (;;) {
        int answer = std::min(rows, columns);
        if (R == 1 && C == 1) answer = 0;
        else if (rows == R && columns == 0 && C > 1) answer = R == 2 ? 2 : 1;
        else if (columns == C && rows == 0 && R > 1) answer = C == 2 ? 2 : 1;
        printf("%d\n", answer);
        if (Q-- == 0) return 0;
        int r, c;
        if (scanf("%d %d", &r, &c) != 2) return 1;
        r--, c--;
        rows -= plain_row(r), columns -= plain_column(c);
        char &chamber = grid[(size_t)r * C + c];
        int change = chamber == 'O' ? -1 : 1;
        chamber = chamber == 'O' ? 'B' : 'O';
        in_row[r] += change, in_column[c] += change;
        rows += plain_row(r), columns += plain_column(c);
    }
}
