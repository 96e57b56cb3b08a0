// A plain contest solution: distances by Floyd-Warshall, then the O(n^3) Hungarian method.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>
using std::vector;

const int FAR = 1000, INF = 1e9;
const char *KINDS[] = {"king", "queen", "rook", "bishop", "knight", "pawn"};
int turns[6][64][64];

// The cost of a cheapest assignment in a square matrix.
int hungarian(const vector<vector<int>> &cost) {
    int n = cost.size(), total = 0;
    vector<int> row_price(n), column_price(n + 1), owner(n + 1, -1), before(n + 1);
    for (int row = 0; row < n; row++) {
        vector<int> slack(n + 1, INF);
        vector<char> seen(n + 1);
        int at = n;
        for (owner[n] = row; owner[at] != -1;) {
            seen[at] = true;
            int r = owner[at], least = INF, next = 0;
            for (int c = 0; c < n; c++) {
                if (seen[c]) continue;
                int reduced = cost[r][c] - row_price[r] - column_price[c];
                if (reduced < slack[c]) slack[c] = reduced, before[c] = at;
                if (slack[c] < least) least = slack[c], next = c;
            }
            for (int c = 0; c <= n; c++) {
                if (seen[c]) row_price[owner[c]] += least, column_price[c] -= least;
                else slack[c] -= least;
            }
            at = next;
        }
        for (; at != n; at = before[at]) owner[at] = owner[before[at]];
    }
    for (int c = 0; c < n; c++) total += cost[owner[c]][c];
    return total;
}

int main() {
    for (int a = 0; a < 64; a++)
        for (int b = 0; b < 64; b++) {
            int dx = abs(a / 8 - b / 8), dy = abs(a % 8 - b % 8);
            bool straight = !dx || !dy, diagonal = dx == dy;
            bool steps[] = {std::max(dx, dy) == 1, straight || diagonal, straight,
                            diagonal,              dx * dy == 2,         dx == 1 && !dy};
            for (int k = 0; k < 6; k++) turns[k][a][b] = a == b ? 0 : steps[k] ? 1 : FAR;
        }
    for (auto &table : turns)
        for (int via = 0; via < 64; via++)
            for (int a = 0; a < 64; a++)
                for (int b = 0; b < 64; b++)
                    table[a][b] = std::min(table[a][b], table[a][via] + table[via][b]);

    int tests, P, L, x, y;
    char name[16];
    if (scanf("%d", &tests) != 1) return 1;
    for (int test = 1; test <= tests && scanf("%d %d", &P, &L) == 2; test++) {
        vector<const int *> reach;
        for (int p = 0; p < P && scanf("%d %d %15s", &x, &y, name) == 3; p++)
            for (int k = 0; k < 6; k++)
                if (!strcmp(name, KINDS[k])) reach.push_back(turns[k][x * 8 + y - 9]);
        int n = std::max(P, L);
        vector<vector<int>> cost(n, vector<int>(n, FAR));
        for (int l = 0; l < L && scanf("%d %d", &x, &y) == 2; l++)
            for (int p = 0; p < P; p++) cost[p][l] = reach[p][x * 8 + y - 9];
        int total = hungarian(cost);
        printf("Case %d: Secret reveals after moving %d pieces with minimum number of moves %d.\n",
               test, n - total / FAR, total % FAR);
    }
}
