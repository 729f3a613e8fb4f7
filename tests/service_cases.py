"""Real studies, set up on a loopback server from the shared folder's files."""

import gzip
import json

from servers import annot_file, series_matrix, serve_geo_platform, serve_geo_series, serve_pdc_study

# The rebuilt study is known by its UUID alone, so this accession is made up.
PANCREATIC_STUDY = "PDC999001"


def serve_gse14520(server, shared):
    """GPL571 has its real matrix. GPL3921 is a made-up stand-in of two samples."""
    real = shared / "service-samples/geo/GSE14520-GPL571_series_matrix.txt.gz"
    stand_in = series_matrix(
        "GSE14520",
        "GPL3921",
        {"GSM1": ["Tissue: Liver Tumor Tissue"], "GSM2": ["Tissue: Liver Non-Tumor Tissue"]},
        {"1053_at": [7.5, 6.5], "117_at": [4.0, 4.5]},
        platforms=["GPL571", "GPL3921"],
    )
    serve_geo_series(server, "GSE14520", {"GPL3921": stand_in, "GPL571": real.read_bytes()})
    table = gzip.decompress((shared / "data/platforms/GPL571.tsv.gz").read_bytes()).decode()
    symbols = dict(line.split("\t") for line in table.splitlines()[1:])
    for platform in ("GPL571", "GPL3921"):
        serve_geo_platform(server, platform, annot=annot_file(platform, symbols))
    return "GSE14520"


def serve_pancreatic_study(server, shared):
    """18 tumour and 9 normal aliquots of six cases. Gives the accession."""
    folder = shared / "service-samples/pdc/rebuilt"
    matrix = gzip.decompress((folder / "study_26da108f_quantDataMatrix.json.gz").read_bytes())
    biospecimens = (folder / "study_26da108f_biospecimenPerStudy.json").read_bytes()
    serve_pdc_study(
        server,
        PANCREATIC_STUDY,
        json.loads(biospecimens)["data"]["biospecimenPerStudy"],
        matrices={"log2_ratio": json.loads(matrix)["data"]["quantDataMatrix"]},
    )
    return PANCREATIC_STUDY
