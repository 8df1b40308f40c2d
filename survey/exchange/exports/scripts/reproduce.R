# Recomputes a Brushstroke study's results from its replication package.
# Base R is enough. With lmerTest installed, it also fits the mixed models.

no_group <- "(none)"
stakes <- exp(seq(log(0.95), log(0.025), length.out = 8))

read <- function(name) {
  table <- read.csv(file.path("data", name), colClasses = "character", na.strings = NULL, encoding = "UTF-8",
                    check.names = FALSE)
  names(table)[1] <- gsub("[^a-z]", "", names(table)[1], useBytes = TRUE) # Older locales keep the byte-order mark.
  table
}

lines <- list()
where <- NULL

# `found` is evaluated here, so a test that is undefined for these data is simply left out.
report <- function(test, a, b, found) {
  found <- tryCatch(suppressMessages(suppressWarnings(unlist(found))), error = function(error) NULL)
  found <- found[is.finite(found)]
  if (length(found)) {
    lines[[length(lines) + 1]] <<- cbind(matrix(c(where, test, a, b), length(found), 7, byrow = TRUE),
                                         names(found), sprintf("%.17g", found))
  }
}

t_result <- function(test) list(t = unname(test$statistic), df = unname(test$parameter), p = test$p.value)
one_tailed <- function(values, against) {
  if (sd(values, na.rm = TRUE) > 1e-12) t_result(t.test(values, mu = against, alternative = "greater"))
}

# The mean wealth of eight gamblers who bet that these scores, between 0 and 1, average more than a half.
log10_e <- function(scores) {
  log_wealth <- rowSums(log1p(outer(stakes, 2 * scores[!is.na(scores)] - 1)))
  list(log10_e = (max(log_wealth) + log(mean(exp(log_wealth - max(log_wealth))))) / log(10))
}

# `scores` has a row for each person and a column for each group.
common_tests <- function(scores) {
  for (a in colnames(scores)) {
    x <- scores[, a]
    report("descriptives", a, "", list(n = sum(!is.na(x)), mean = mean(x, na.rm = TRUE), sd = sd(x, na.rm = TRUE)))
    for (b in setdiff(colnames(scores), a)) {
      report("pearson", a, b, with(cor.test(x, scores[, b]), list(r = unname(estimate), p = p.value)))
    }
  }
}

rating_tests <- function(scores, span) {
  groups <- colnames(scores)
  if (length(groups) < 2) return()
  if (isTRUE(max(apply(scores, 2, sd, na.rm = TRUE)) > 1e-12)) {
    fit <- aov(value ~ group, data.frame(value = c(scores), group = factor(c(col(scores)))))
    table <- summary(fit)[[1]]
    report("anova", "", "", list(F = table$`F value`[1], df1 = table$Df[1], df2 = table$Df[2], p = table$`Pr(>F)`[1]))
    tukey <- TukeyHSD(fit)$group
    for (name in rownames(tukey)) {
      two <- groups[as.integer(strsplit(name, "-")[[1]])]
      report("tukey", two[1], two[2], setNames(as.list(tukey[name, ]), c("diff", "lwr", "upr", "p")))
    }
  }
  if (length(groups) > 2) {
    report("friedman", "", "", with(friedman.test(round(na.omit(scores), 10)), list(chi2 = unname(statistic), p = p.value)))
  }
  for (a in groups) for (b in setdiff(groups, a)) {
    report("welch", a, b, t_result(t.test(scores[, a], scores[, b], alternative = "greater")))
    report("paired", a, b, one_tailed(scores[, a] - scores[, b], 0))
    report("e_value", a, b, log10_e((scores[, a] - scores[, b] + span) / (2 * span)))
  }
}

share_tests <- function(scores) {
  for (a in colnames(scores)) {
    report("one_sample", a, "", one_tailed(scores[, a], 0.5))
    report("e_value", a, "", log10_e(scores[, a]))
  }
}

# People, pictures and each person's taste for a group are all random.
mixed_models <- function(rows) {
  groups <- sort(unique(rows$group))
  if (length(groups) < 2 || !requireNamespace("lmerTest", quietly = TRUE)) return()
  for (two in combn(groups, 2, simplify = FALSE)) {
    report("mixed_model", two[1], two[2], {
      both <- rows[rows$group %in% two, ]
      stopifnot(tapply(both$stimulus, both$group, function(shown) length(unique(shown))) > 1)
      both$is_a <- as.numeric(both$group == two[1])
      fit <- lmerTest::lmer(score ~ is_a + (1 | participant) + (1 | participant:group) + (1 | stimulus), both,
                            control = lme4::lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-10)))
      setNames(as.list(coef(summary(fit))["is_a", 1:4]), c("estimate", "se", "df", "t"))
    })
  }
}

rows <- read("long.csv")
items <- subset(read("codebook.csv"), current == "1")
rows <- rows[rows$complete == "1" & rows$excluded == "0" & rows$value != "" & rows$item %in% items$name, ]
rows$span <- (as.numeric(items$highest) - as.numeric(items$lowest))[match(rows$item, items$name)]

# A rating scores its value for its picture's group. A pair scores 1 for the winner's group and 0 for the other.
scored <- function(rows, group, score) {
  data.frame(rows[c("participant", "section", "question", "kind", "object_class", "stimulus", "span")],
             group = replace(group, group == "", no_group), score = as.numeric(score), row.names = NULL)
}
ratings <- rows[rows$kind == "rating", ]
pairs <- rows[rows$kind == "pair" & rows$left_group != rows$right_group, ]
answers <- rbind(scored(ratings, ratings$group, ratings$value),
                 scored(pairs, pairs$left_group, pairs$winner == pairs$left),
                 scored(pairs, pairs$right_group, pairs$winner == pairs$right))
strata <- read("strata.csv")
people <- c(list(all = answers$participant), split(strata$participant, strata$stratum))

for (asked in split(answers, paste(answers$section, answers$question))) {
  named <- asked[asked$object_class != "", ]
  classes <- c(list(all = asked), split(named, named$object_class))
  for (i in seq_along(classes)) {
    everyone <- tapply(classes[[i]]$score, classes[[i]][c("participant", "group")], mean)
    for (j in seq_along(people)) {
      where <- c(asked$section[1], asked$question[1], names(classes)[i], names(people)[j])
      scores <- everyone[rownames(everyone) %in% people[[j]], , drop = FALSE]
      scores <- scores[, colSums(!is.na(scores)) > 0, drop = FALSE]
      common_tests(scores)
      if (asked$kind[1] == "rating") rating_tests(scores, asked$span[1]) else share_tests(scores)
      if (asked$kind[1] == "rating" && i == 1 && j == 1) mixed_models(asked)
    }
  }
}

results <- do.call(rbind, c(list(matrix("", 0, 9)), lines))
colnames(results) <- c("section", "question", "object_class", "stratum", "test", "a", "b", "statistic", "value")
write.csv(results, "results-r.csv", row.names = FALSE)
cat("Wrote", nrow(results), "numbers to results-r.csv.\n")
