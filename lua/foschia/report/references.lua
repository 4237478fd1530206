-- What a report itself may cite. Plugins bring their own references.
return {
  angelopoulos = "Angelopoulos AN, Bates S. A gentle introduction to conformal prediction and "
    .. "distribution-free uncertainty quantification. arXiv:2107.07511, 2021.",
  cheng = "Cheng J, Huang W, Cao S, et al. Enhanced performance of brain tumor classification via "
    .. "tumor region augmentation and partition. PLoS One 2015;10(10):e0140381.",
  clear = "Kocak B, Baessler B, Bakas S, et al. CheckList for EvaluAtion of Radiomics research "
    .. "(CLEAR): a step-by-step reporting guideline for authors and reviewers endorsed by ESR and "
    .. "EuSoMII. Insights into Imaging 2023. doi:10.1186/s13244-023-01415-8.",
  demsar = "Demšar J. Statistical comparisons of classifiers over multiple data sets. Journal of "
    .. "Machine Learning Research 2006;7:1–30.",
  nadeau = "Nadeau C, Bengio Y. Inference for the generalization error. Machine Learning "
    .. "2003;52(3):239–281.",
  tripod = "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for "
    .. "reporting clinical prediction models that use regression or machine learning methods. BMJ "
    .. "2024;385:e078378.",
  vickers = "Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating "
    .. "prediction models. Medical Decision Making 2006;26(6):565–574.",
}
