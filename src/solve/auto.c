#include "solve/run.h"
#include <math.h>

static Status step(Run *run, Error *error) {
  double width = run_width(run);
  double target = run_target_width(run) / 2;
  bool settled = run->course.rounds++ > 0 && run->residual.changed == 0;
  run_improve(run);
  LinearTask task = {.method = LINEAR_AUTO, .up_to_constant = true};
  task.width = settled ? target : larger(target, width * 0.03);
  return run_evaluate(run, &task, error);
}

const Algorithm automatic = {.step = step};
