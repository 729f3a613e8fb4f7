channels:
  - conda-forge
dependencies:
  - python=3.11
  - beautifulsoup4>=4.13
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
