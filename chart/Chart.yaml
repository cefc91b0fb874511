apiVersion: v2
name: deltafeed
description: A Delta Lake table's changes, over Delta Sharing and into Kafka
# release/build replaces both versions with the one in pom.xml.
version: 0.1.0
appVersion: 0.1.0
# The disruption budget's unhealthyPodEvictionPolicy is on by default from this version.
kubeVersion: ">=1.27.0-0"
