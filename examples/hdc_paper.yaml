# The one-epoch accuracies of Yu et al., arXiv 2202.04805, over five training seeds.
#   snakemake --cores 2 --configfile examples/hdc_paper.yaml
datasets:
  paper:
    kind: hdc
    seed: 43
    sweep:
      from: [mnist, fashion-mnist, ucihar-levels]
      encoder: [rff-hdc, rff-gvsa]
evaluate:
  - {dataset: paper, epochs: 1, seeds: [0, 1, 2, 3, 4]}
