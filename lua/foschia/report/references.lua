-- What a report may cite.
return {
  angelopoulos = "Angelopoulos AN, Bates S. A gentle introduction to conformal prediction and "
    .. "distribution-free uncertainty quantification. arXiv:2107.07511, 2021.",
  antonelli = "Antonelli M, Ducange P, Lazzerini B, Marcelloni F. Multi-objective evolutionary "
    .. "design of granular rule-based classifiers. Granular Computing 2016;1:37–58.",
  breiman = "Breiman L. Random forests. Machine Learning 2001;45(1):5–32.",
  cheng = "Cheng J, Huang W, Cao S, et al. Enhanced performance of brain tumor classification via "
    .. "tumor region augmentation and partition. PLoS One 2015;10(10):e0140381.",
  clear = "Kocak B, Baessler B, Bakas S, et al. CheckList for EvaluAtion of Radiomics research "
    .. "(CLEAR): a step-by-step reporting guideline for authors and reviewers endorsed by ESR and "
    .. "EuSoMII. Insights into Imaging 2023. doi:10.1186/s13244-023-01415-8.",
  deb = "Deb K, Pratap A, Agarwal S, Meyarivan T. A fast and elitist multiobjective genetic "
    .. "algorithm: NSGA-II. IEEE Transactions on Evolutionary Computation 2002;6(2):182–197.",
  demsar = "Demšar J. Statistical comparisons of classifiers over multiple data sets. Journal of "
    .. "Machine Learning Research 2006;7:1–30.",
  exfuzzy = "Fumanal-Idocin J, Andreu-Perez J. Ex-Fuzzy: a library for symbolic explainable AI "
    .. "through fuzzy logic programming. Neurocomputing 2024:128048. "
    .. "doi:10.1016/j.neucom.2024.128048.",
  ibsi = "Zwanenburg A, Vallières M, Abdalah MA, et al. The Image Biomarker Standardization "
    .. "Initiative: standardized quantitative radiomics for high-throughput image-based "
    .. "phenotyping. Radiology 2020;295(2):328–338.",
  johnson = "Johnson WE, Li C, Rabinovic A. Adjusting batch effects in microarray expression data "
    .. "using empirical Bayes methods. Biostatistics 2007;8(1):118–127.",
  knowles = "Knowles JD, Corne DW. Approximating the nondominated front using the Pareto archived "
    .. "evolution strategy. Evolutionary Computation 2000;8(2):149–172.",
  miglionico = "Miglionico GC, Ducange P, Marcelloni F, Pedrycz W. Deep learning and "
    .. "multi-objective evolutionary fuzzy classifiers: a comparative analysis for brain tumor "
    .. "classification in MRI images. EXPLAINS 2024:108–115. doi:10.5220/0012940500003886.",
  nadeau = "Nadeau C, Bengio Y. Inference for the generalization error. Machine Learning "
    .. "2003;52(3):239–281.",
  pyradiomics = "van Griethuysen JJM, Fedorov A, Parmar C, et al. Computational radiomics system "
    .. "to decode the radiographic phenotype. Cancer Research 2017;77(21):e104–e107.",
  resnet = "He K, Zhang X, Ren S, Sun J. Deep residual learning for image recognition. CVPR 2016.",
  segatori = "Segatori A, Marcelloni F, Pedrycz W. On distributed fuzzy decision trees for big "
    .. "data. IEEE Transactions on Fuzzy Systems 2018;26(1):174–192.",
  tripod = "Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for "
    .. "reporting clinical prediction models that use regression or machine learning methods. BMJ "
    .. "2024;385:e078378.",
  vgg = "Simonyan K, Zisserman A. Very deep convolutional networks for large-scale image "
    .. "recognition. arXiv:1409.1556, 2014.",
  zarinbal = "Zarinbal M, Fazel Zarandi MH, Turksen IB, et al. A type-2 fuzzy image processing "
    .. "expert system for diagnosing brain tumors. Journal of Medical Systems 2015;39:110. "
    .. "doi:10.1007/s10916-015-0311-6.",
}
