# The built-in catalogue. Pass your own file with --configfile: it is laid over this one. See docs/config.md.

results: results
downloads: resources
build: [demo-hdc, demo-predictor-synthetic, demo-milp]

datasets:
  # The offline demo: 2,500 real Fashion-MNIST images that ship with batchmill.
  demo-fashion:
    kind: idx
    path: package:demo/fashion-mnist
    credit: &fashion-credit Fashion-MNIST by Xiao, Rasul and Vollgraf, Zalando Research; MIT licence
    classes: &fashion-classes [T-shirt/top, Trouser, Pullover, Dress, Coat, Sandal, Shirt, Sneaker, Bag, Ankle boot]
  demo-split:
    kind: split
    from: demo-fashion
    parts:
      train: {from: train}
      val: {from: train, fraction: 0.1}
      test: {from: test}
  demo-levels: {kind: quantize, from: demo-split}
  demo-hdc: {kind: hdc, from: demo-levels, encoder: rff-gvsa}

  # Another: the 2,532 true NAS-Bench-101 cells with up to 5 vertices. Their metrics are made up.
  demo-nb101-synthetic:
    kind: nasbench101
    synthetic: {vertices: 5}
    credit: Synthetic, made-up metrics for the smallest cells of the NAS-Bench-101 search space
  demo-predictor-synthetic: {kind: predictor, from: demo-nb101-synthetic, parts: {train: {size: 172}, test: {}}}

  # Another: strong branching on small random set-cover instances, solved on the spot.
  demo-milp:
    kind: milp
    problem: {family: setcover, rows: 150, columns: 300, density: 0.1}
    root_cuts: false
    shard_size: 100
    parts: {train: {size: 200}, test: {size: 50}}

  # Sources. To use a local copy, patch one: `mnist: {path: /data/mnist}`.
  mnist:
    kind: idx
    credit: MNIST by LeCun, Cortes and Burges
    classes: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
    download:
      - urls:
          - https://ossci-datasets.s3.amazonaws.com/mnist/train-images-idx3-ubyte.gz
          - https://storage.googleapis.com/cvdf-datasets/mnist/train-images-idx3-ubyte.gz
        sha256: 440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609
      - urls:
          - https://ossci-datasets.s3.amazonaws.com/mnist/train-labels-idx1-ubyte.gz
          - https://storage.googleapis.com/cvdf-datasets/mnist/train-labels-idx1-ubyte.gz
        sha256: 3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c
      - urls:
          - https://ossci-datasets.s3.amazonaws.com/mnist/t10k-images-idx3-ubyte.gz
          - https://storage.googleapis.com/cvdf-datasets/mnist/t10k-images-idx3-ubyte.gz
        sha256: 8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6
      - urls:
          - https://ossci-datasets.s3.amazonaws.com/mnist/t10k-labels-idx1-ubyte.gz
          - https://storage.googleapis.com/cvdf-datasets/mnist/t10k-labels-idx1-ubyte.gz
        sha256: f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6
  fashion-mnist:
    kind: idx
    credit: *fashion-credit
    classes: *fashion-classes
    download:
      - urls:
          - http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/train-images-idx3-ubyte.gz
        sha256: 3aede38d61863908ad78613f6a32ed271626dd12800ba2636569512369268a84
      - urls:
          - http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/train-labels-idx1-ubyte.gz
        sha256: a04f17134ac03560a47e3764e11b92fc97de4d1bfaf8ba1a3aa29af54cc90845
      - urls:
          - http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/t10k-images-idx3-ubyte.gz
        sha256: 346e55b948d973a97e58d2351dde16a484bd415d4595297633bb08f03db6a073
      - urls:
          - http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/t10k-labels-idx1-ubyte.gz
        sha256: 67da17c76eaffca5446c3361aaab5c3cd6d1c2608764d35dfb1850b086bf8dd5
  cifar10:
    kind: cifar
    credit: CIFAR-10 by Krizhevsky, Nair and Hinton
    download:
      - urls:
          - https://www.cs.toronto.edu/~kriz/cifar-10-python.tar.gz
        sha256: 6d958be074577803d12ecdefd02955f39262c83c16fe9348329d7fe0b5c001ce
  isolet:
    kind: isolet
    credit: ISOLET by Cole and Fanty, UCI Machine Learning Repository
    download:
      - urls:
          - https://archive.ics.uci.edu/static/public/54/isolet.zip
        sha256: fe2e0d45f1057d112e051d309070992fc178e7f6922cc7b4e8b2bd310303a053
  ucihar:
    kind: ucihar
    credit: >-
      UCI-HAR by Anguita, Ghio, Oneto, Parra and Reyes-Ortiz, UCI Machine Learning Repository;
      listed there as CC BY 4.0, but its own README forbids commercial use
    download:
      - urls:
          - https://archive.ics.uci.edu/static/public/240/human+activity+recognition+using+smartphones.zip
        sha256: c00b803081a5c797cd5e4b83700a9810b38d53d9d84e01917e090e1fdbc81031
  nb101:
    kind: nasbench101
    credit: &nb101-credit NAS-Bench-101 by Ying, Klein, Christiansen, Real, Murphy and Hutter
    download:
      - urls:
          - https://storage.googleapis.com/nasbench/nasbench_full.tfrecord
        sha256: 3d64db8180fb1b0207212f9032205064312b6907a3bbc81eabea10db2f5c7e9c
  nb101-only108:
    kind: nasbench101
    credit: *nb101-credit
    download:
      - urls:
          - https://storage.googleapis.com/nasbench/nasbench_only108.tfrecord
        sha256: 4c39c3936e36a85269881d659e44e61a245babcb72cb374eacacf75d0e5f4fd1

  # The set-up of neuralpredictor.pytorch, after Wen et al., arXiv 1912.00848. Its parts overlap.
  nb101-published:
    kind: predictor
    from: nb101
    parts: published
    mean: 0.908192
    std: 0.023961
    diverged: mean
    same_run: false

  # Class-balanced samples.
  mnist-balanced:
    kind: split
    from: mnist
    parts:
      train: {from: train, size: 10000}
      val: {from: test, size: 2000}
      test: {from: test, size: 2000}
  cifar10-groups:
    kind: split
    from: cifar10
    groups:
      air-sea: [airplane, ship]
      road: [automobile, truck]
      wild: [bird, frog, deer]
      tame: [cat, dog, horse]
    parts:
      train: {from: train, size: 10000}
      val: {from: train, size: 2000}
      test: {from: test, size: 2000, classes: [wild, tame]}

  # The usual 45,000 / 5,000 / 10,000 rows of CIFAR-10.
  cifar10-holdout:
    kind: split
    from: cifar10
    stratify: false
    parts:
      train: {from: train}
      val: {from: train, fraction: 0.1}
      test: {from: test}

  # The set-ups of Yu et al., arXiv 2202.04805, with the seed of their code.
  isolet-levels: {kind: quantize, from: isolet, range: [-1, 1]}
  ucihar-levels: {kind: quantize, from: ucihar, range: [-1, 1]}
  mnist-rff-hdc: {kind: hdc, from: mnist, encoder: rff-hdc, seed: 43}
  mnist-rff-gvsa: {kind: hdc, from: mnist, encoder: rff-gvsa, seed: 43}
  mnist-linear-hdc: {kind: hdc, from: mnist, encoder: linear-hdc, seed: 43}
  fashion-mnist-rff-hdc: {kind: hdc, from: fashion-mnist, encoder: rff-hdc, seed: 43}
  fashion-mnist-rff-gvsa: {kind: hdc, from: fashion-mnist, encoder: rff-gvsa, seed: 43}
  fashion-mnist-linear-hdc: {kind: hdc, from: fashion-mnist, encoder: linear-hdc, seed: 43}
  cifar10-rff-hdc: {kind: hdc, from: cifar10, encoder: rff-hdc, seed: 43}
  cifar10-rff-gvsa: {kind: hdc, from: cifar10, encoder: rff-gvsa, seed: 43}
  cifar10-linear-hdc: {kind: hdc, from: cifar10, encoder: linear-hdc, seed: 43}
  isolet-rff-hdc: {kind: hdc, from: isolet-levels, encoder: rff-hdc, seed: 43}
  isolet-rff-gvsa: {kind: hdc, from: isolet-levels, encoder: rff-gvsa, seed: 43}
  isolet-linear-hdc: {kind: hdc, from: isolet-levels, encoder: linear-hdc, seed: 43}
  ucihar-rff-hdc: {kind: hdc, from: ucihar-levels, encoder: rff-hdc, seed: 43}
  ucihar-rff-gvsa: {kind: hdc, from: ucihar-levels, encoder: rff-gvsa, seed: 43}
  ucihar-linear-hdc: {kind: hdc, from: ucihar-levels, encoder: linear-hdc, seed: 43}

  # The set-ups of Gupta et al., arXiv 2006.15212. Each takes days of one core; see docs/branching.md.
  hybrid-setcover:
    kind: milp
    problem: {family: setcover, rows: 500, columns: 1000, density: 0.05}
    shard_size: 1000
    parts: &hybrid-parts {train: {size: 150000}, val: {size: 30000}, test: {size: 30000}}
  hybrid-cauctions:
    kind: milp
    problem: {family: cauctions, items: 100, bids: 500}
    shard_size: 1000
    parts: *hybrid-parts
  hybrid-facilities:
    kind: milp
    problem: {family: facilities, customers: 100, facilities: 100, ratio: 5}
    shard_size: 1000
    parts: *hybrid-parts
  hybrid-indset:
    kind: milp
    problem: {family: indset, nodes: 750, affinity: 4}
    shard_size: 1000
    parts: *hybrid-parts
