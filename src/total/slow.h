/* Proofs for components that take so many steps to leave, under the best policy or under one that
 * ties with it, that no weights in doubles can fall by a residual a step. */
#pragma once

#include "total/proof.h"

/* Sets the values and radii of the ledger's policy, by elimination. False if that costs too much.
 */
bool enclose_policy(Prover *prover);

/* The same for a policy near it that can be proved optimal, if it finds one. */
bool enclose_by_trial(Prover *prover);

/* Widens radii that hold for the ledger's policy until they hold for the optimum, if it can. */
bool enclose_optimum(Prover *prover);
