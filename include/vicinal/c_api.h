/* Vicinal's runtime, for C99 and for any language that calls C. docs/runtime.md explains it.
 *
 * A function that can fail returns a status, and vicinal_last_error() then says why. None keeps a
 * pointer that you give it. Text and paths are UTF-8, on Windows too. */
#ifndef VICINAL_C_API_H
#define VICINAL_C_API_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming, performance-enum-size): this is C */
#include <stddef.h>

#if defined(_WIN32) && defined(VICINAL_BUILDS_RUNTIME)
#define VICINAL_C __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define VICINAL_C __attribute__((visibility("default")))
#else
#define VICINAL_C
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum vicinal_status {
  VICINAL_OK = 0,
  /* A null pointer, an index out of range, or an unknown method or option. */
  VICINAL_BAD_ARGUMENT = 1,
  /* Samples of the wrong size or with bad values, or a damaged model. */
  VICINAL_BAD_DATA = 2,
  VICINAL_FILE_ERROR = 3,
  VICINAL_OUT_OF_MEMORY = 4
} vicinal_status;

/* A model never changes, so any number of threads may use one at once. */
typedef struct vicinal_model vicinal_model;
/* The answers of one call. They belong to one thread at a time, and may outlive their model. */
typedef struct vicinal_answers vicinal_answers;

/* Samples to learn from. Set to zero what you do not use. */
typedef struct vicinal_samples {
  /* rows * columns numbers, one row after another. */
  const float* values;
  size_t rows;
  size_t columns;
  /* One for each row: its class, or for an inspector "good" or "faulty". */
  const char* const* labels;
  /* Or, for a regressor, rows * targets numbers. NaN is a value that is not known. */
  const float* quantities;
  size_t targets;
} vicinal_samples;

/* A camera's picture, with a byte for each channel. */
typedef struct vicinal_frame {
  const unsigned char* pixels;
  /* How many bytes may be read there. */
  size_t size;
  size_t width;
  size_t height;
  /* 1 for grey and 3 for colour; 2 and 4 with alpha, which is ignored if it is 0 everywhere. */
  size_t channels;
  /* The bytes from one line to the next, or 0 if lines are not padded. */
  size_t stride;
  /* Whether blue comes first, as in OpenCV. */
  int bgr;
} vicinal_frame;

/* What does not apply to a model's task is NaN, or 0. */
typedef struct vicinal_answer {
  /* The most probable class, even of a stranger; "good" or "faulty"; or "" from a regressor. */
  const char* label;
  /* That label's probability. */
  float confidence;
  /* From 0 to 1: how much the sample is like the training samples. It is an inspector's score. */
  float familiarity;
  /* Whether it is a stranger, at the rate of rejection that was asked for. */
  int unknown;
  int faulty;
} vicinal_answer;

typedef struct vicinal_estimate {
  float value;
  /* The interval that holds nine true values in ten. */
  float low;
  float high;
  /* Whether the sample lies outside the calibration. */
  int outside;
} vicinal_estimate;

typedef struct vicinal_fault {
  /* Its box, from 0, in the frame's own pixels; right and bottom lie just past it. In a row they
   * count points or columns, and a signal's channels are its lines. */
  size_t left;
  size_t top;
  size_t right;
  size_t bottom;
  /* Its lowest and highest place on a spectrum's axis, or a recording's frequencies. */
  double from;
  double to;
  size_t area;
  /* Its highest error, where a good sample's errors are about 1. */
  float peak;
} vicinal_fault;

VICINAL_C const char* vicinal_version(void);
/* Why this thread's last call failed, and what that call warned of, with a line for each warning.
 * Each may be empty, and lasts until the thread's next call that returns a status. */
VICINAL_C const char* vicinal_last_error(void);
VICINAL_C const char* vicinal_last_warnings(void);
/* Lets this thread's calls use at most so many threads. At first it is 0, for every core. */
VICINAL_C vicinal_status vicinal_set_threads(int threads);

/* After a failure, each function that makes a model or answers has set them to null. */
VICINAL_C vicinal_status vicinal_load(const char* path, vicinal_model** model);
VICINAL_C vicinal_status vicinal_load_bytes(const void* bytes, size_t size, vicinal_model** model);
/* Replaces the file in one step, so a failed save leaves the old one whole. */
VICINAL_C vicinal_status vicinal_save(const vicinal_model* model, const char* path);
VICINAL_C void vicinal_free_model(vicinal_model* model);
/* Gives JSON that lasts as long as the model, with its task, classes, targets and columns. */
VICINAL_C vicinal_status vicinal_describe(const vicinal_model* model, const char** json);

/* The method is "lclrd", "regress", "inspect" or any other; if it is null, "regress" for quantities
 * and else "lclrd". The options may be null, or such as "shape=64x48;false_alarms=0.01".
 * Give pictures their shape, as width by height and then "x3" for colour. Give recordings
 * their "rate", and series of several channels their "channels". */
VICINAL_C vicinal_status vicinal_fit(const vicinal_samples* samples, const char* method,
                                     const char* options, vicinal_model** model);
/* Makes another model, which also knows these samples. */
VICINAL_C vicinal_status vicinal_enroll(const vicinal_model* model, const vicinal_samples* samples,
                                        vicinal_model** grown);

/* `reject` is the share of known samples that may be called unknown, or 0 to call none so. */
VICINAL_C vicinal_status vicinal_answer_rows(const vicinal_model* model, const float* values,
                                             size_t rows, size_t columns, double reject,
                                             vicinal_answers** answers);
/* The frame is scaled to the model's size. It is row 0 of the answers. */
VICINAL_C vicinal_status vicinal_answer_frame(const vicinal_model* model,
                                              const vicinal_frame* frame, double reject,
                                              vicinal_answers** answers);
/* Writes the frame as the model sees it, through any region and encoder, for vicinal_enroll.
 * `columns` must be the model's n_features. */
VICINAL_C vicinal_status vicinal_row_of_frame(const vicinal_model* model,
                                              const vicinal_frame* frame, float* row,
                                              size_t columns);
VICINAL_C void vicinal_free_answers(vicinal_answers* answers);

/* The pointers that these give last as long as the answers. */
VICINAL_C vicinal_status vicinal_get_answer(const vicinal_answers* answers, size_t row,
                                            vicinal_answer* answer);
VICINAL_C vicinal_status vicinal_get_estimate(const vicinal_answers* answers, size_t row,
                                              size_t target, vicinal_estimate* estimate);
/* The worst first. A good sample has none, and a faulty one's are sought only now. */
VICINAL_C vicinal_status vicinal_get_faults(vicinal_answers* answers, size_t row,
                                            const vicinal_fault** faults, size_t* count);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming, performance-enum-size) */

#endif
