#include "binding/total.h"

#include <math.h>

#include "binding/signs.h"

/* A mean of rewards that cancel is right only to a few roundings of the rewards themselves. */
static const double *push_noise(lua_State *L, const Model *model) {
  if (!model->reward->by_outcome)
    return NULL;
  double *noise = push_array(L, model->transitions->pairs, sizeof *noise);
  for (int64_t pair = 0; pair < model->transitions->pairs; pair++) {
    Step step = model_step(model, pair);
    double size = 0;
    for (int64_t entry = step.first; step.by_outcome && entry < step.end; entry++)
      size += step.rows->probability[entry] * fabs(step_pays(&step, model->reward, entry));
    noise[pair] = ROW_SUM_SLACK(step.end - step.first) * size;
  }
  return noise;
}

Question push_question(lua_State *L, int index) {
  const Model *model = check_model(L, index);
  Problem problem = check_problem(L, index);
  return (Question){ASK_TOTAL, problem, .noise = push_noise(L, model),
                    .states = model->names->states};
}
