-- Ex-Fuzzy's classifier, set up as in that package's documentation: a genetic algorithm tunes a few
-- interval type-2 rules and their partitions, and dominance scores weigh the rules. Images become
-- radiomic features; a table is used as it is. The folds are the data's `fold` column, or else five
-- by patient.
local fos = require "foschia"
local args = fos.args {
  data = "phantom", trials = 10, rules = 10, antecedents = 4, generations = 50, population = 30,
}

fos.compare {
  data = fos.dataset(args.data),
  trials = args.trials,
  models = {
    dominance_ga = fos.pipeline {
      fos.extractor.radiomics(),
      fos.learner.exfuzzy {
        rules = args.rules,
        antecedents = args.antecedents,
        tolerance = 0.001,
        sets = fos.set.interval { over = fos.set.trapezoid { terms = 3 } },
        inference = fos.inference.dominance(),
        fitness = fos.fitness.mcc(), -- or your own: fos.fitness.lua { file = "my.lua" }
        search = fos.moea.ga { generations = args.generations, population = args.population },
      },
    },
  },
}
