#' MR-Robust by the robustbase package, which simkit's own `robust` should match.
#'
#'   simkit run newcomer --plugin examples/lmrob.R --methods robust,lmrob
#'
#' @method lmrob
#' @min_instruments 3
#' @citation Rees et al. (2019), PLoS ONE 14:e0222362
mr_robust <- function(data, k.max = 500) {
  fit <- robustbase::lmrob(
    beta.outcome ~ beta.exposure - 1, data,
    weights = se.outcome^-2, k.max = k.max
  )
  if (!fit$converged) skip("lmrob did not converge")
  list(
    estimate = coef(fit)[[1]],
    se = sqrt(vcov(fit)[[1]]) / min(fit$scale, 1),
    residual_scale = fit$scale
  )
}
