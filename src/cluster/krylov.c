#include "cluster/krylov.h"

#include <math.h>

/* Blocks give way to multigrid, where that suits, if they take more than a few steps. */
enum { MOST_STEPS = 90, FEW_STEPS = 8 };

static void reserve_entries(Mat matrix, const Chain *chain) {
  const Rows *rows = chain->map.rows;
  PetscInt *own = NULL, *others = NULL;
  INSIST(PetscCalloc2(chain->states, &own, chain->states, &others));
  for (int32_t s = 0; s < chain->states; s++) {
    own[s] = 1;
    for (int64_t k = rows->first[chain->row_of[s]]; k < rows->first[chain->row_of[s] + 1]; k++)
      (rows->successor[k] < chain->states ? own : others)[s] += rows->successor[k] != s;
  }
  INSIST(MatXAIJSetPreallocation(matrix, 1, own, others, NULL, NULL));
  INSIST(PetscFree2(own, others));
}

static void add_equation(Mat matrix, const Chain *chain, const Halo *halo, int32_t s) {
  const Rows *rows = chain->map.rows;
  INSIST(MatSetValue(matrix, halo->first + s, halo->first + s, 1, ADD_VALUES));
  for (int64_t k = rows->first[chain->row_of[s]]; k < rows->first[chain->row_of[s] + 1]; k++) {
    int32_t next = rows->successor[k];
    PetscInt column = next < halo->states ? halo->first + next : halo->ghost[next - halo->states];
    INSIST(MatSetValue(matrix, halo->first + s, column, -chain->map.scale * rows->probability[k],
                       ADD_VALUES));
  }
}

static Mat assemble(const Chain *chain, const Halo *halo) {
  Mat matrix = NULL;
  PetscInt all = halo->peers.all_states;
  INSIST(MatCreate(halo->comm, &matrix));
  INSIST(MatSetSizes(matrix, halo->states, halo->states, all, all));
  INSIST(MatSetType(matrix, MATAIJ));
  reserve_entries(matrix, chain);
  INSIST(MatSetOption(matrix, MAT_NO_OFF_PROC_ENTRIES, PETSC_TRUE));
  for (int32_t s = 0; s < halo->states; s++)
    add_equation(matrix, chain, halo, s);
  INSIST(MatAssemblyBegin(matrix, MAT_FINAL_ASSEMBLY));
  INSIST(MatAssemblyEnd(matrix, MAT_FINAL_ASSEMBLY));
  return matrix;
}

static PetscErrorCode judge(KSP solver, PetscInt step, PetscReal norm, KSPConvergedReason *reason,
                            void *context) {
  const Krylov *self = context;
  PetscReal wanted = 0;
  (void)step;
  INSIST(KSPGetTolerances(solver, NULL, &wanted, NULL, NULL));
  bool stops = halo_any(self->halo, host_interrupted(self->blocks.chain->host));
  *reason = norm <= wanted             ? KSP_CONVERGED_ATOL
            : stops || !isfinite(norm) ? KSP_DIVERGED_BREAKDOWN
                                       : KSP_CONVERGED_ITERATING;
  return 0;
}

bool krylov_open(Krylov *self, const Chain *chain, const Halo *halo) {
  self->halo = halo;
  return !halo_any(halo, !blocks_open(&self->blocks, chain));
}

void krylov_forget_policy(Krylov *self) {
  INSIST(KSPDestroy(&self->solver));
  INSIST(VecDestroy(&self->given));
  INSIST(VecDestroy(&self->found));
}

void krylov_close(Krylov *self) {
  krylov_forget_policy(self);
  blocks_close(&self->blocks);
}

static void choose_preconditioner(Krylov *self) {
  PC preconditioner = NULL;
  INSIST(KSPGetPC(self->solver, &preconditioner));
  self->uses_multigrid = self->may_use_multigrid && self->blocks_have_lost;
  if (self->uses_multigrid)
    precondition_by_multigrid(preconditioner);
  else
    precondition_by_blocks(preconditioner, &self->blocks);
}

static void take_policy(Krylov *self) {
  Mat matrix = assemble(self->blocks.chain, self->halo);
  INSIST(MatCreateVecs(matrix, &self->found, &self->given));
  INSIST(KSPCreate(self->halo->comm, &self->solver));
  INSIST(KSPSetType(self->solver, KSPFGMRES));
  INSIST(KSPSetOperators(self->solver, matrix, matrix));
  INSIST(MatDestroy(&matrix));
  INSIST(KSPSetConvergenceTest(self->solver, judge, self, NULL));
  self->may_use_multigrid = multigrid_suits(&self->blocks, self->halo);
  choose_preconditioner(self);
}

static bool solve_within(Krylov *self, double wanted) {
  KSPConvergedReason reason = KSP_CONVERGED_ITERATING;
  bool on_trial = self->may_use_multigrid && !self->uses_multigrid;
  INSIST(
      KSPSetTolerances(self->solver, 0, wanted, PETSC_DEFAULT, on_trial ? FEW_STEPS : MOST_STEPS));
  INSIST(KSPSolve(self->solver, self->given, self->found));
  INSIST(KSPGetConvergedReason(self->solver, &reason));
  if (!on_trial || reason != KSP_DIVERGED_ITS)
    return reason > 0;
  self->blocks_have_lost = true;
  choose_preconditioner(self);
  return solve_within(self, wanted);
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
  const double *found = NULL;
  if (!self->solver)
    take_policy(self);
  double norm = 0, scale = take_residual(self, residual);
  INSIST(VecNorm(self->given, NORM_2, &norm));
  bool reached = solve_within(self, part * norm);
  INSIST(VecNorm(self->found, NORM_2, &norm));
  INSIST(VecGetArrayRead(self->found, &found));
  for (int32_t s = 0; s < states; s++)
    residual[s] = isfinite(scale * norm) ? scale * found[s] : 0;
  INSIST(VecRestoreArrayRead(self->found, &found));
  return reached;
}
