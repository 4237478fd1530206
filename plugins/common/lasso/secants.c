#include "secants.h"

#include <string.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): `block` and `i` are declared */
#define EACH_MEMBER(secants, block, i)                                                             \
    for (lasso_block *block = (secants)->blocks; block < (secants)->end; block++)                  \
        for (size_t i = 0; i < block->model.count; i++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* The change in a member's slope over a step, with the ridge's. */
static double bend_of(const lasso_block *block, size_t i, size_t step, lasso_penalty penalty)
{
    const lasso_member *own = &block->members[i];
    return own->bent[step] + lasso_penalty_on(&block->model, i, penalty).l2 * own->moved[step];
}

void lasso_secants_before(lasso_secants *self, lasso_penalty penalty)
{
    for (size_t step = 0; step < self->count; step++) {
        double curvature = 0, slope = 0;
        EACH_MEMBER (self, block, i) {
            const lasso_member *own = &block->members[i];
            lasso_penalty on = lasso_penalty_on(&block->model, i, penalty);
            double moved = own->value != 0 ? own->moved[step] : 0;
            curvature += moved * bend_of(block, i, step, penalty);
            slope += moved *
                     (block->model.gradient[i] + on.l2 * own->value + copysign(on.l1, own->value));
        }
        self->curvatures[step] = curvature > 0 ? curvature : INFINITY;
        self->shares[step] = slope / self->curvatures[step];
        EACH_MEMBER (self, block, i)
            if (block->members[i].value != 0)
                block->model.gradient[i] -= self->shares[step] * bend_of(block, i, step, penalty);
    }
}

void lasso_secants_after(const lasso_secants *self, lasso_penalty penalty)
{
    for (size_t step = self->count; step-- > 0;) {
        double bend = 0;
        EACH_MEMBER (self, block, i)
            if (block->members[i].value != 0)
                bend += bend_of(block, i, step, penalty) *
                        (block->members[i].value - block->model.point[i]);
        double share = self->shares[step] - bend / self->curvatures[step];
        EACH_MEMBER (self, block, i)
            if (block->members[i].value != 0 && block->model.point[i] != 0)
                block->model.point[i] -= share * block->members[i].moved[step];
    }
    EACH_MEMBER (self, block, i)
        if (self->count && i >= block->model.intercepts &&
            block->model.point[i] * block->members[i].value < 0)
            block->model.point[i] = 0;
}

void lasso_secants_leave(lasso_secants *self)
{
    EACH_MEMBER (self, block, i) {
        lasso_member *own = &block->members[i];
        memmove(own->moved + 1, own->moved, sizeof own->moved - sizeof *own->moved);
        memmove(own->bent + 1, own->bent, sizeof own->bent - sizeof *own->bent);
        own->moved[0] = -own->value;
        own->bent[0] = -own->gradient;
    }
}

void lasso_secants_arrive(lasso_secants *self)
{
    EACH_MEMBER (self, block, i) {
        block->members[i].moved[0] += block->members[i].value;
        block->members[i].bent[0] += block->members[i].gradient;
    }
    self->count += self->count < LASSO_RECALLED;
}
