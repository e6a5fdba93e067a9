#include "cluster/krylov.h"

#include <math.h>
#include <petscksp.h>
#include <string.h>

#include "cluster/block.h"
#include "linear/linear.h"

/* Each step keeps two vectors until a restart. */
enum { RESTART = 30, MOST_STEPS = 4 * RESTART };

/* The part of its residual that the solve of a block may leave. */
static const double BLOCK_PART = 1e-2;

struct Krylov {
  const Chain *chain;
  const Halo *halo;
  Block block;
  Linear *linear;
  int32_t *choice;         /* of the block */
  double *whole, *scratch; /* likewise */
  Mat matrix;
  Vec given, found;
  KSP solver;
};

/* y = x - γPx */
static PetscErrorCode multiply(Mat matrix, Vec from, Vec to) {
  Krylov *self = NULL;
  const double *x = NULL;
  double *y = NULL;
  INSIST(MatShellGetContext(matrix, &self));
  INSIST(VecGetArrayRead(from, &x));
  INSIST(VecGetArrayWrite(to, &y));
  Chain chain = *self->chain;
  chain.peers = NULL;
  chain.map.offset = x;
  chain.map.scale = -chain.map.scale;
  chain_sweep(&chain, halo_complete(self->halo, x, self->whole), y, false);
  INSIST(VecRestoreArrayRead(from, &x));
  return VecRestoreArrayWrite(to, &y);
}

/* The block's values under the policy, with `rewards` for its own and with the ghosts worth 0. If
 * memory runs out the rewards themselves serve, as any preconditioner is a valid one. */
static const double *solve_block(Krylov *self, const double *rewards) {
  const Transitions *t = &self->block.transitions;
  int32_t states = self->halo->states;
  for (int32_t s = 0; s < states; s++)
    self->block.reward[t->first_pair[s] + self->choice[s]] = rewards[s];
  memset(self->whole, 0, (size_t)t->states * sizeof(double));
  double width = BLOCK_PART * span_size(best_kernel()->span(rewards, NULL, states));
  LinearTask task = {.method = LINEAR_AUTO,
                     .width = width,
                     .final_width = width,
                     .has_new_rewards = true,
                     .scratch = self->scratch};
  Error error;
  bool solved = linear_solve(self->linear, self->choice, self->whole, &task, &error) == STATUS_OK;
  return solved ? self->whole : rewards;
}

static PetscErrorCode precondition(PC preconditioner, Vec from, Vec to) {
  Krylov *self = NULL;
  const double *x = NULL;
  double *y = NULL;
  INSIST(PCShellGetContext(preconditioner, &self));
  INSIST(VecGetArrayRead(from, &x));
  INSIST(VecGetArrayWrite(to, &y));
  memcpy(y, solve_block(self, x), (size_t)self->halo->states * sizeof *y);
  INSIST(VecRestoreArrayRead(from, &x));
  return VecRestoreArrayWrite(to, &y);
}

static PetscErrorCode judge(KSP solver, PetscInt step, PetscReal norm, KSPConvergedReason *reason,
                            void *context) {
  const Krylov *self = context;
  PetscReal wanted = 0;
  (void)step;
  INSIST(KSPGetTolerances(solver, NULL, &wanted, NULL, NULL));
  bool stops = halo_any(self->halo, host_interrupted(self->chain->host));
  *reason = norm <= wanted             ? KSP_CONVERGED_ATOL
            : stops || !isfinite(norm) ? KSP_DIVERGED_BREAKDOWN
                                       : KSP_CONVERGED_ITERATING;
  return 0;
}

static void create_solver(Krylov *self) {
  const Halo *halo = self->halo;
  PetscInt own = halo->states, all = halo->peers.all_states;
  PC preconditioner = NULL;
  INSIST(MatCreateShell(halo->comm, own, own, all, all, self, &self->matrix));
  INSIST(MatShellSetOperation(self->matrix, MATOP_MULT, (void (*)(void))multiply));
  INSIST(MatCreateVecs(self->matrix, &self->found, &self->given));
  INSIST(KSPCreate(halo->comm, &self->solver));
  INSIST(KSPSetOperators(self->solver, self->matrix, self->matrix));
  INSIST(KSPSetType(self->solver, KSPFGMRES));
  INSIST(KSPGMRESSetRestart(self->solver, RESTART));
  INSIST(KSPSetConvergenceTest(self->solver, judge, self, NULL));
  INSIST(KSPGetPC(self->solver, &preconditioner));
  INSIST(PCSetType(preconditioner, PCSHELL));
  INSIST(PCShellSetContext(preconditioner, self));
  INSIST(PCShellSetApply(preconditioner, precondition));
}

static bool take_room(Krylov *self) {
  Block *block = &self->block;
  block_open(block, self->chain->problem);
  self->choice = pool_zeros(&block->pool, block->transitions.states, sizeof(int32_t));
  self->whole = pool_array(&block->pool, block->transitions.states, sizeof(double));
  self->scratch = pool_array(&block->pool, block->transitions.states, sizeof(double));
  return !block->pool.failed && (self->linear = linear_open(&block->problem, self->chain->host));
}

Krylov *krylov_open(const Chain *chain, const Halo *halo) {
  Krylov *self = memory_array(1, sizeof *self);
  if (self)
    *self = (Krylov){.chain = chain, .halo = halo};
  if (halo_any(halo, !self || !take_room(self)) || !self) {
    krylov_close(self);
    return NULL;
  }
  create_solver(self);
  return self;
}

void krylov_close(Krylov *self) {
  if (!self)
    return;
  INSIST(KSPDestroy(&self->solver));
  INSIST(VecDestroy(&self->given));
  INSIST(VecDestroy(&self->found));
  INSIST(MatDestroy(&self->matrix));
  linear_close(self->linear);
  block_close(&self->block);
  memory_free(self);
}

/* The residual is scaled by a power of 2, so that its square stays in range. Gives that scale. */
static double take_residual(Krylov *self, const double *residual) {
  const Halo *halo = self->halo;
  double size = span_size(halo_join(halo, best_kernel()->span(residual, NULL, halo->states)));
  double scale = scalbn(1, ilogb(larger(0x1p-1000, size)));
  double *given = NULL;
  INSIST(VecGetArrayWrite(self->given, &given));
  for (int32_t s = 0; s < halo->states; s++)
    given[s] = residual[s] / scale;
  INSIST(VecRestoreArrayWrite(self->given, &given));
  return scale;
}

bool krylov_correct(Krylov *self, double *residual, double part) {
  int32_t states = self->halo->states;
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  const double *found = NULL;
  double norm = 0, scale = take_residual(self, residual);
  memcpy(self->choice, self->chain->choice, (size_t)states * sizeof *self->choice);
  INSIST(VecNorm(self->given, NORM_2, &norm));
  INSIST(KSPSetTolerances(self->solver, 0, part * norm, PETSC_DEFAULT, MOST_STEPS));
  INSIST(KSPSolve(self->solver, self->given, self->found));
  INSIST(KSPGetConvergedReason(self->solver, &reason));
  INSIST(VecNorm(self->found, NORM_2, &norm));
  INSIST(VecGetArrayRead(self->found, &found));
  for (int32_t s = 0; s < states; s++)
    residual[s] = isfinite(scale * norm) ? scale * found[s] : 0;
  INSIST(VecRestoreArrayRead(self->found, &found));
  return reason > 0;
}
