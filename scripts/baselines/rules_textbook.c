// The games of the rule files beside this one, as plain loops: one mark for each option. Prints the sum of the values.
// cc -O3 -march=native rules_textbook.c && ./a.out wythoff 1000
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t *g, *seen, stamp;
static uint64_t sum;

static inline void mark(uint32_t value) { seen[value] = stamp; }

static inline void finish(long place) {
  uint32_t value = 0;
  while (seen[value] == stamp) value++;
  sum += g[place] = value;
  stamp++;
}

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  const char *game = argv[1];
  long side = atol(argv[2]) + 1, area = side * side;
  long cells = !strcmp(game, "wythoff") ? area : !strcmp(game, "circular") ? area * area : side;
  g = calloc(cells, 4), seen = calloc(2 * cells + 64, 4), stamp = 1;
  if (!strcmp(game, "wythoff")) {
    for (long a = 0; a < side; a++)
      for (long b = 0; b < side; b++) {
        for (long k = 1; k <= a; k++) mark(g[(a - k) * side + b]);
        for (long k = 1; k <= b; k++) mark(g[a * side + b - k]);
        for (long k = 1; k <= a && k <= b; k++) mark(g[(a - k) * side + b - k]);
        finish(a * side + b);
      }
  } else if (!strcmp(game, "half")) {
    for (long n = 0; n < side; n++) {
      for (long k = 1; k <= n / 2; k++) mark(g[n - k]);
      finish(n);
    }
  } else if (!strcmp(game, "ratio")) {  // R = 2
    for (long n = 0; n < side; n++) {
      for (long a = (n + 2) / 3; n > 0 && a <= (n - 1) / 2; a++) mark(g[a] ^ g[n - a]);
      finish(n);
    }
  } else if (!strcmp(game, "disjoint")) {
    for (long n = 0; n < side; n++) {
      for (long k = 1; k <= n; k++) {
        if ((k & (n - k)) == 0) mark(g[n - k]);
        if (k * k <= n) mark(g[(n - k * k) / 2]);
      }
      finish(n);
    }
  } else if (!strcmp(game, "circular")) {
#define AT(a, b, c, d) ((((a) * side + (b)) * side + (c)) * side + (d))
#define PAIR(p, q, place) \
  for (long x = 0; x <= p; x++) for (long y = 0; y <= q; y++) if (x + y < p + q) mark(g[place])
    for (long i = 0; i < cells; i++) {
      long a = i / area / side, b = i / area % side, c = i / side % side, d = i % side;
      PAIR(a, b, AT(x, y, c, d));
      PAIR(b, c, AT(a, x, y, d));
      PAIR(c, d, AT(a, b, x, y));
      PAIR(a, d, AT(x, b, c, y));
      finish(i);
    }
  } else {
    return 2;
  }
  printf("%lu\n", sum);
}
