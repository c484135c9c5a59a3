"""Values that serve as passwords and also mean something: masking them everywhere would spoil other text."""

import re

from ...text.everyday import is_everyday
from ...text.patterns import pattern, word_set

# Development setups take the name of the product or of the account as its password.
_NAMES = word_set("""
    admin administrator airflow ansible apache app changeit changeme clickhouse consul couchdb cassandra db
    debian default demo dev development django docker elastic elasticsearch example flask ftp git gitea gitlab
    grafana guest homestead influxdb java jenkins kafka keycloak kibana laravel linux local localhost
    localstack mariadb minio minioadmin mongo mongodb mssql mysql nacos neo4j nexus nginx node odoo opensearch
    oracle pass password pg postgis postgres postgresql prod production python rabbit rabbitmq rails raspberry
    redis root sa sail secret sonar spring sqlite sqlserver staging superset symfony system test testing
    tomcat ubuntu user vagrant vault wordpress zabbix
""")
_SHORTEST_NUMBER = 4  # a PIN; shorter numbers are in every text
_ROUND_NUMBER_OR_YEAR = pattern(r"\d0+ | 20[0-3]\d | 8080")


def is_ordinary(value: str) -> bool:
    word = value.casefold()
    if word.isdigit():
        return len(word) < _SHORTEST_NUMBER or bool(_ROUND_NUMBER_OR_YEAR.fullmatch(word))
    return len(word) < 2 or word in _NAMES or (bool(re.fullmatch("[a-z]+", word)) and is_everyday(word))
