channels:
  - conda-forge
dependencies:
  - python=3.11
  - charset-normalizer=3
  - jsonschema=4
  - numpy=2
  - pandas>=2.2
  - pip
  - platformdirs=4
  - pyarrow>=17
  - pyyaml=6
  - requests=2
  - rich>=13
  - scipy=1
  - six
  - urllib3>=2.6.3
  - pip:
      - GEOparse==2.0.4
      - python-calamine>=0.3
