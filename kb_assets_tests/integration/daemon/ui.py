"""`kb ui` as a process, and what its pages would show, asked through their own GraphQL API."""

import os
import sys
from contextlib import contextmanager

import httpx2

from kb_assets_tests.integration.processes import free_port, is_listening, running, wait_for

_CHECK = """query($asset: [String!]!, $name: String!) { assetNodeOrError(assetKey: {path: $asset}) { ... on AssetNode {
    assetCheckOrError(checkName: $name) { ... on AssetCheck {
        executionForLatestMaterialization { status evaluation { description } }
        partitionStatuses { ... on AssetCheckMultiPartitionStatuses { ranges { secondaryDim {
            ... on AssetCheckDefaultPartitionStatuses { failedPartitions executionFailedPartitions } } } } }
    } } } } }"""
_HISTORY = """query($asset: [String!]!, $name: String!, $partition: String) {
    assetCheckExecutions(assetKey: {path: $asset}, checkName: $name, limit: 1000, partition: $partition) {
        status evaluation { description } } }"""
_ASSETS = """{ assetNodes { assetKey { path } partitionStats { numFailed }
    partitionKeysByDimension { name partitionKeys } } }"""
_RUNS = "{ runsOrError { ... on Runs { results { id jobName status tags { key value } } } } }"
_LAUNCH = """mutation($job: String!, $tags: [ExecutionTag!]) { launchRun(executionParams: {
    selector: {repositoryLocationName: "kb_assets", repositoryName: "__repository__", jobName: $job},
    executionMetadata: {tags: $tags}}) { ... on LaunchRunSuccess { run { id } } } }"""
_MATERIALIZE_ALL = """mutation($assets: [AssetKeyInput!]) {
    launchPartitionBackfill(backfillParams: {assetSelection: $assets, allPartitions: true}) {
        ... on LaunchBackfillSuccess { backfillId } ... on Error { message } } }"""
_BACKFILL = """query($id: String!) {
    partitionBackfillOrError(backfillId: $id) { ... on PartitionBackfill { status } } }"""


class Ui:
    def __init__(self, process, port, log):
        self.process, self.port, self.log = process, port, log

    def wait_for(self, condition):
        wait_for(condition, 900, process=self.process, pause=1)

    def ask(self, query, **variables):
        request = {"query": query, "variables": variables}
        url = f"http://127.0.0.1:{self.port}/graphql"
        answer = httpx2.post(url, json=request, trust_env=False, timeout=120).json()
        assert "errors" not in answer, answer
        (data,) = answer["data"].values()
        return data

    def check(self, asset, name):
        """The status and the advice on the asset's page, and how many partitions count as red."""
        found = self.ask(_CHECK, asset=asset.split("/"), name=name)["assetCheckOrError"]
        ranges = (found["partitionStatuses"] or {}).get("ranges", [])
        red = sum(any(each["secondaryDim"].values()) for each in ranges)
        return (*_verdict(found["executionForLatestMaterialization"]), red)

    def history(self, asset, name, partition=None):
        """Each evaluation's status and advice, the newest first."""
        return list(map(_verdict, self.ask(_HISTORY, asset=asset.split("/"), name=name, partition=partition)))

    def assets(self):
        return self.ask(_ASSETS)

    def runs(self):
        runs = self.ask(_RUNS)["results"]
        return {run["id"]: {**run, **{tag["key"]: tag["value"] for tag in run["tags"]}} for run in runs}

    def launch(self, job, partition):
        return self.ask(_LAUNCH, job=job, tags=[{"key": "dagster/partition", "value": partition}])["run"][
            "id"
        ]

    def ends(self, *runs):
        def statuses():
            listed = self.runs()
            return [listed[run]["status"] for run in runs]

        self.wait_for(lambda: set(statuses()) <= {"SUCCESS", "FAILURE", "CANCELED"})
        return statuses()

    def materialize_all(self):
        launched = self.ask(_MATERIALIZE_ALL, assets=[asset["assetKey"] for asset in self.assets()])
        assert "backfillId" in launched, launched
        self.wait_for(lambda: self.ask(_BACKFILL, id=launched["backfillId"])["status"] != "REQUESTED")
        return self.ask(_BACKFILL, id=launched["backfillId"])["status"]


def _verdict(execution):
    return (execution or {}).get("status"), ((execution or {}).get("evaluation") or {}).get("description")


@contextmanager
def started(settings, log):
    port = free_port()
    command = [sys.executable, "-m", "kb_assets", "ui", "--port", str(port)]
    with (
        log.open("w") as output,
        running(
            command, env={**os.environ, **settings.environment()}, stdout=output, stderr=output
        ) as process,
    ):
        wait_for(lambda: is_listening(port), process=process)
        yield Ui(process, port, log)
