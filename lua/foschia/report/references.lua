-- What a report itself may cite. Plugins bring their own references.
return {
  angelopoulos = "Angelopoulos AN, Bates S. A gentle introduction to conformal prediction and "
    .. "distribution-free uncertainty quantification. arXiv:2107.07511, 2021.",
  breiman = "Breiman L. Random forests. Machine Learning 2001;45(1):5–32.",
  brier = "Brier GW. Verification of forecasts expressed in terms of probability. Monthly "
    .. "Weather Review 1950;78(1):1–3.",
  cheng = "Cheng J, Huang W, Cao S, et al. Enhanced performance of brain tumor classification via "
    .. "tumor region augmentation and partition. PLoS One 2015;10(10):e0140381.",
  clear = "Kocak B, Baessler B, Bakas S, et al. CheckList for EvaluAtion of Radiomics research "
    .. "(CLEAR): a step-by-step reporting guideline for authors and reviewers endorsed by ESR and "
    .. "EuSoMII. Insights into Imaging 2023. doi:10.1186/s13244-023-01415-8.",
  cox = "Cox DR. Regression models and life-tables. Journal of the Royal Statistical "
    .. "Society B 1972;34(2):187–220.",
  demsar = "Demšar J. Statistical comparisons of classifiers over multiple data sets. Journal of "
    .. "Machine Learning Research 2006;7:1–30.",
  dice = "Dice LR. Measures of the amount of ecologic association between species. Ecology "
    .. "1945;26(3):297–302.",
  efron = "Efron B, Stein C. The jackknife estimate of variance. Annals of Statistics "
    .. "1981;9(3):586–596.",
  fawcett = "Fawcett T. An introduction to ROC analysis. Pattern Recognition Letters "
    .. "2006;27(8):861–874.",
  harrell = "Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA. Evaluating the yield of "
    .. "medical tests. JAMA 1982;247(18):2543–2546.",
  holm = "Holm S. A simple sequentially rejective multiple test procedure. Scandinavian "
    .. "Journal of Statistics 1979;6(2):65–70.",
  kaplan = "Kaplan EL, Meier P. Nonparametric estimation from incomplete observations. "
    .. "Journal of the American Statistical Association 1958;53(282):457–481.",
  mantel = "Mantel N. Evaluation of survival data and two new rank order statistics arising "
    .. "in its consideration. Cancer Chemotherapy Reports 1966;50(3):163–170.",
  matthews = "Matthews BW. Comparison of the predicted and observed secondary structure of T4 "
    .. "phage lysozyme. Biochimica et Biophysica Acta 1975;405(2):442–451.",
  nadeau = "Nadeau C, Bengio Y. Inference for the generalization error. Machine Learning "
    .. "2003;52(3):239–281.",
  tripod = "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for "
    .. "reporting clinical prediction models that use regression or machine learning methods. BMJ "
    .. "2024;385:e078378.",
  vickers = "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating "
    .. "prediction models. Medical Decision Making 2006;26(6):565–574.",
  wilcoxon = "Wilcoxon F. Individual comparisons by ranking methods. Biometrics Bulletin "
    .. "1945;1(6):80–83.",
  youden = "Youden WJ. Index for rating diagnostic tests. Cancer 1950;3(1):32–35.",
}
