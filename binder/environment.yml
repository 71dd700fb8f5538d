# Binder reads this copy, and ignores the one at the root. A test keeps both in step with pyproject.toml.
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
  - jupyter_client>=8.6,<9
  - jupyter_server>=2.15,<3
  - jupyterlab>=4.4
  - lazy-loader>=0.4
  - markupsafe>=2.1
  - narwhals>=2.0
  - numba>=0.61,<0.69
  - numpy>=2.0
  - pandas>=2.2
  - pillow>=11
  - platformdirs>=4.2
  - plotly>=6.1
  - psutil>=5.9.6
  - pyarrow>=17
  - scikit-image>=0.25
  - scikit-learn>=1.6
  - scipy>=1.14
  - threadpoolctl>=3.5
  - voila>=0.5.11,<0.6
  - pip
  - pip:
      - chardet>=7.4
      - clevercsv>=0.8
      - pyreadstat>=1.2.8
      - python-calamine>=0.12
