# conda env create -f environment.yml && conda activate boundlib && pip install --no-deps -e .
name: boundlib
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - anywidget>=0.9
  - filelock>=3.16
  - ipykernel>=6.29,!=7.0.*
  - ipywidgets>=8.1
  - jinja2>=3.1
  - joblib>=1.4
  - jupyterlab>=4.4
  - lazy-loader>=0.4
  - markupsafe>=2.1
  - narwhals>=2.0
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2
  - pillow>=11
  - platformdirs>=4.2
  - plotly>=6.1
  - pyarrow>=17
  - scikit-image>=0.25
  - scikit-learn>=1.6
  - scipy>=1.14
  - threadpoolctl>=3.5
  - voila>=0.5.11
  - pip
  - pip:
      - chardet>=7.4
      - clevercsv>=0.8
      - python-calamine>=0.12
