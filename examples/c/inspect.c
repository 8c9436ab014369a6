/* Learns good washers from their pictures, and finds the chip in a camera's frame. */
#include <stdio.h>
#include <stdlib.h>
#include <vicinal/c_api.h>

enum { SIDE = 48, PIXELS = SIDE * SIDE, GOOD = 20 };

static void check(vicinal_status status) {
  if (status != VICINAL_OK) {
    fprintf(stderr, "%s\n", vicinal_last_error());
    exit(1);
  }
}

/* Stands in for the camera. */
static unsigned char washer_at(int pixel) {
  const int x = pixel % SIDE - SIDE / 2, y = pixel / SIDE - SIDE / 2;
  return (unsigned char)((x * x + y * y > 100 && x * x + y * y < 400 ? 200 : 60) + rand() % 8);
}

int main(void) {
  static float good[GOOD * PIXELS];
  for (int i = 0; i < GOOD * PIXELS; ++i) {
    good[i] = washer_at(i % PIXELS);
  }
  const vicinal_samples samples = {.values = good, .rows = GOOD, .columns = PIXELS};
  vicinal_model* model; /* vicinal_load("parts.vicinal", &model) opens one that the command made */
  check(vicinal_fit(&samples, "inspect", "shape=48x48", &model));

  unsigned char pixels[PIXELS];
  for (int i = 0; i < PIXELS; ++i) {
    const int is_chip = abs(i % SIDE - 24) < 3 && abs(i / SIDE - 9) < 3;
    pixels[i] = is_chip ? 60 : washer_at(i);
  }
  const vicinal_frame frame = {
      .pixels = pixels, .size = PIXELS, .width = SIDE, .height = SIDE, .channels = 1};
  vicinal_answers* answers;
  check(vicinal_answer_frame(model, &frame, 0, &answers));

  vicinal_answer answer;
  const vicinal_fault* faults;
  size_t count;
  check(vicinal_get_answer(answers, 0, &answer));
  check(vicinal_get_faults(answers, 0, &faults, &count));
  printf("%s\n", answer.label);
  for (size_t k = 0; k < count; ++k) {
    printf("around %d,%d\n", (int)(faults[k].left + faults[k].right) / 2,
           (int)(faults[k].top + faults[k].bottom) / 2);
  }
  vicinal_free_answers(answers);
  vicinal_free_model(model);
  return 0;
}
