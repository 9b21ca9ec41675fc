# R's statistics for ratings.csv, which is simulated, unbalanced and unequal in variance, and for
# latin-square.csv and triplets.csv, which bench/null_studies.py simulated with the seeds 0 and 6.
# In this folder: Rscript expected.R > expected.tsv
suppressMessages({library(car); library(lmerTest)})

all <- read.csv("ratings.csv", na.strings = "", stringsAsFactors = TRUE)
all$sense <- factor(all$sense)
d <- droplevels(subset(all, !is.na(fit)))

say <- function(case, row, ...) {
  values <- c(...)
  cat(sprintf("%s\t%s\t%s\t%.10g\n", case, row, names(values), values), sep = "")
}
cat(sprintf("# R %s, car %s, lme4 %s, lmerTest %s\n", getRversion(), packageVersion("car"),
            packageVersion("lme4"), packageVersion("lmerTest")))

say_anova <- function(case, formula, data) {
  model <- lm(formula, droplevels(data))
  robust <- Anova(model, white.adjust = "hc3")
  plain <- Anova(model)
  for (term in head(rownames(robust), -1)) {
    squares <- plain[term, "Sum Sq"]
    say(case, term, df = robust[term, "Df"], df_residual = df.residual(model),
        F = robust[term, "F"], p = robust[term, "Pr(>F)"],
        partial_eta_squared = squares / (squares + deviance(model)))
  }
}
say_anova("anova", rating ~ polysemy * fit * frequency, d)
say_anova("good", rating ~ polysemy * frequency, subset(d, fit == "good"))
say_anova("sense", rating ~ sense * frequency, subset(d, !is.na(sense)))
say_anova("three levels", rating ~ length * fit, d)

# With an empty cell, Anova refuses HC3. Its Type II test is a difference of two Wald statistics.
gapped <- subset(d, !(length == "short" & fit == "good"))
plain <- Anova(lm(rating ~ length * fit, gapped))
model <- lm(rating ~ length + fit + both, transform(gapped, both = +(length == "medium" & fit == "good")))
wald <- function(...) linearHypothesis(model, c(...), white.adjust = "hc3", test = "Chisq")$Chisq[2]
rise <- c(length = wald("lengthmedium", "lengthshort", "both") - wald("both"),
          fit = wald("fitgood", "both") - wald("both"), "length:fit" = wald("both"))
for (term in names(rise)) {
  squares <- plain[term, "Sum Sq"]
  say("empty cell", term, df = plain[term, "Df"], F = rise[[term]] / plain[term, "Df"],
      partial_eta_squared = squares / (squares + deviance(model)))
}

say_welch <- function(row, data) {
  test <- t.test(rating ~ polysemy, data)
  model <- lm(rating ~ polysemy, data)
  say("welch", row, t = unname(test$statistic), df = unname(test$parameter), p = test$p.value,
      cohens_d = -unname(coef(model)[2]) / sigma(model))
}
say_welch("all", d)
for (level in levels(d$fit)) say_welch(paste("fit =", level), subset(d, fit == level))
for (level in levels(d$frequency)) say_welch(paste("frequency =", level), subset(d, frequency == level))

centred <- function(factor, level) (factor == level) - 1 / nlevels(factor)
coded <- with(d, data.frame(
  rating, rater, item, verb, polysemy = centred(polysemy, "polysemous"), fit = centred(fit, "good"),
  frequency = centred(frequency, "rare"), log = log(verb_frequency) - mean(log(verb_frequency))))
control <- lmerControl("bobyqa")
say_mixed <- function(case, model) {
  fixed <- coef(summary(model))
  for (term in rownames(fixed)) {
    say(case, term, estimate = fixed[term, 1], se = fixed[term, 2], df = fixed[term, 3],
        p = fixed[term, 5])
  }
  say(case, "model", deviance = REMLcrit(model), residual = sigma(model))
}
# themafit drops two of these slopes, whose variances are 0.
say_mixed("slopes", lmer(rating ~ polysemy * fit + frequency + log + (1 | item) +
  (polysemy * fit + frequency + log || rater) + (fit + frequency || verb), coded, control = control))
say_mixed("intercepts", lmer(rating ~ polysemy * fit + frequency + log + (1 | rater) + (1 | item) +
  (1 | verb), coded, control = control))
model <- lmer(rating ~ fit + (fit | rater) + (fit | verb), coded, control = control)
say_mixed("item slopes", model)
random <- as.data.frame(VarCorr(model))
for (i in seq_len(nrow(random))) {
  say("random", i, setNames(random$sdcor[i], if (is.na(random$var2[i])) "sd" else "correlation"))
}

say_tests <- function(case, model) {
  tests <- anova(model)
  for (term in rownames(tests)) {
    say(case, term, df = tests[term, "NumDF"], df_denominator = tests[term, "DenDF"],
        F = tests[term, "F value"], p = tests[term, "Pr(>F)"])
  }
}
square <- read.csv("latin-square.csv")
say_tests("latin-square", lmer(rating ~ voice * animacy + (voice * animacy | rater) +
  (voice * animacy | item), square, control = control))
triplets <- read.csv("triplets.csv", stringsAsFactors = TRUE)
model <- lmer(rating ~ condition + (condition | rater) + (condition | item), triplets,
              control = control)
say_tests("triplets", model)
pairs <- difflsmeans(model)
holm <- p.adjust(pairs[["Pr(>|t|)"]], "holm")
for (i in seq_len(nrow(pairs))) {
  say("comparisons", rownames(pairs)[i], estimate = pairs$Estimate[i], df = pairs$df[i],
      ci_low = pairs$lower[i], ci_high = pairs$upper[i], p_holm = holm[i])
}
