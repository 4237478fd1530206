#include "loss.h"

#include "common/exponential.h"

static bool is_cox(const lasso_loss *loss)
{
    return loss->sample->outcome == FOS_OUTCOME_SURVIVAL;
}

lasso_loss lasso_loss_of(const lasso_sample *sample, uint32_t held_out, fos_arena *arena)
{
    size_t rows = sample->design.rows, stride = sample->design.stride;
    lasso_loss self = {.sample = sample, .weight = FOS_TAKE(arena, double, stride)};
    if (sample->outcome == FOS_OUTCOME_CLASSES) {
        self.shares = fos_arena_take(arena, sample->functions, stride * sizeof(double));
        self.pinned_shares = fos_arena_take(arena, sample->functions, stride * sizeof(double));
    }
    for (uint32_t f = 0; f <= sample->folds; f++)
        self.total += f == held_out ? 0 : sample->fold_weight[f];
    for (size_t r = 0; r < rows && !arena->failed; r++)
        self.weight[r] = sample->fold[r] == held_out ? 0 : sample->weight[r] / self.total;
    if (is_cox(&self) && !arena->failed) {
        self.cox = fos_cox_new(&sample->lineup, self.weight, arena);
        self.pinned_hazards = fos_hazards_new(rows, arena);
    }
    return self;
}

FOS_INLINE double sum_of(const double *lanes)
{
    double sum = 0;
    FOS_EACH_LANE (lane)
        sum += lanes[lane];
    return sum;
}

FOS_VECTORISED static double squared_error(const lasso_loss *self, const double *restrict linear,
                                           double *restrict slopes)
{
    const double *weight = self->weight, *target = self->sample->target;
    double losses[FOS_LANES] = {0};
    for (size_t r = 0; r < self->sample->design.stride; r += FOS_LANES)
        FOS_EACH_LANE (lane) {
            double error = linear[r + lane] - target[r + lane];
            slopes[r + lane] = weight[r + lane] * error;
            losses[lane] += slopes[r + lane] * error;
        }
    return sum_of(losses) / 2;
}

/* Of FOS_LANES rows. Beside a single function stands the first class, with a logit of 0. */
FOS_INLINE void add_entropies(const double *restrict linear, size_t functions, size_t stride,
                              const double *restrict weight, const double *restrict target,
                              double *restrict shares, double *restrict slopes,
                              double *restrict losses)
{
    double top[FOS_LANES], total[FOS_LANES] = {0}, own[FOS_LANES] = {0};
    FOS_EACH_LANE (lane)
        top[lane] = functions > 1 ? linear[lane] : 0;
    for (size_t k = 0; k < functions; k++) {
        double position = (double)k;
        FOS_EACH_LANE (lane) {
            top[lane] = fos_greater(top[lane], linear[k * stride + lane]);
            own[lane] += target[lane] == position ? linear[k * stride + lane] : 0;
        }
    }
    if (functions == 1)
        FOS_EACH_LANE (lane)
            total[lane] = fos_exp(-top[lane]);
    for (size_t k = 0; k < functions; k++)
        FOS_EACH_LANE (lane)
            total[lane] += shares[k * stride + lane] =
                fos_exp(linear[k * stride + lane] - top[lane]);
    FOS_EACH_LANE (lane)
        losses[lane] += weight[lane] * (fos_log(total[lane]) + (top[lane] - own[lane]));
    for (size_t k = 0; k < functions; k++) {
        double position = (double)k;
        FOS_EACH_LANE (lane) {
            double share = shares[k * stride + lane] /= total[lane];
            slopes[k * stride + lane] = weight[lane] * (share - (target[lane] == position ? 1 : 0));
        }
    }
}

FOS_VECTORISED static double cross_entropy(const lasso_loss *self, const double *linear,
                                           double *slopes)
{
    const lasso_sample *sample = self->sample;
    double losses[FOS_LANES] = {0};
    for (size_t r = 0; r < sample->design.stride; r += FOS_LANES)
        add_entropies(linear + r, sample->functions, sample->design.stride, self->weight + r,
                      sample->target + r, self->shares + r, slopes + r, losses);
    return sum_of(losses);
}

double lasso_loss_at(const lasso_loss *loss, const double *linear, double *slopes)
{
    /* Weights that sum to 1 shift Cox's loss by a constant, which changes no choice. */
    if (is_cox(loss))
        return fos_cox_loss(&loss->cox, linear, &loss->sample->hazards, slopes);
    return loss->shares ? cross_entropy(loss, linear, slopes) : squared_error(loss, linear, slopes);
}

void lasso_loss_pin(const lasso_loss *loss, const double *linear)
{
    const lasso_sample *sample = loss->sample;
    if (is_cox(loss)) /* the gradient is not wanted */
        fos_cox_loss(&loss->cox, linear, &loss->pinned_hazards, sample->hazards.own);
    else if (loss->shares)
        memcpy(loss->pinned_shares, loss->shares,
               sample->functions * sample->design.stride * sizeof(double));
}

FOS_VECTORISED static void curve_rows(const lasso_loss *self, const float *restrict x, size_t from,
                                      size_t to, double *restrict change)
{
    size_t stride = self->sample->design.stride;
    for (size_t r = 0; r < stride; r++)
        change[r] = self->weight[r] * x[r];
    if (!self->shares)
        return;
    const double *moved = self->pinned_shares + from * stride;
    const double *other = self->pinned_shares + to * stride;
    double same = from == to;
    for (size_t r = 0; r < stride; r++)
        change[r] *= moved[r] * (same - other[r]);
}

void lasso_loss_curve(const lasso_loss *loss, const float *column, size_t from, size_t to,
                      double *change)
{
    if (is_cox(loss))
        fos_cox_curve(&loss->cox, &loss->pinned_hazards, column, change);
    else
        curve_rows(loss, column, from, to, change);
}
