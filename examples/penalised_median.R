#' The penalised weighted median, in base R: outlying ratios lose weight.
#'
#'   simkit check-method examples/penalised_median.R
#'
#' @method penalised-median
#' @min_instruments 3
#' @citation Bowden et al. (2016), Genetic Epidemiology 40:304
penalised_median <- function(data, penalty = 20, draws = 200) {
  data <- data[data$beta.exposure != 0, ]
  if (nrow(data) < 3) skip("needs 3 instruments that affect the exposure")
  ratio <- data$beta.outcome / data$beta.exposure
  weight <- data$beta.exposure^2 / (data$se.outcome^2 + ratio^2 * data$se.exposure^2)
  q <- weight * (ratio - weighted_median(ratio, weight))^2
  weight <- weight * pmin(1, penalty * pchisq(q, 1, lower.tail = FALSE))

  redrawn <- function(beta, se) rnorm(nrow(data), beta, se)
  bootstrap <- replicate(draws, weighted_median(
    redrawn(data$beta.outcome, data$se.outcome) / redrawn(data$beta.exposure, data$se.exposure),
    weight
  ))
  list(estimate = weighted_median(ratio, weight), se = sd(bootstrap))
}

weighted_median <- function(values, weight) {
  rank <- order(values)
  middle <- (cumsum(weight[rank]) - weight[rank] / 2) / sum(weight)
  approx(middle, values[rank], 0.5, ties = "ordered")$y
}
