#include <foschia/learner.h>

#include <stdlib.h>

int fos_fit_add(fos_fit *fit, fos_model *model, fos_error *error)
{
    if (!model)
        return -1;
    fos_model **models = realloc(fit->models, (fit->count + 1) * sizeof(fos_model *));
    if (!models) {
        model->methods->free(model);
        return fos_fail_memory(error);
    }
    fit->models = models;
    models[fit->count++] = model;
    return 0;
}

void fos_fit_free(fos_fit *fit)
{
    for (size_t i = 0; i < fit->count; i++)
        fit->models[i]->methods->free(fit->models[i]);
    free(fit->models);
    *fit = (fos_fit){0};
}
