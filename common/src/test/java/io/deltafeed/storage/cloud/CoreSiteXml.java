package io.deltafeed.storage.cloud;

import static java.util.stream.Collectors.joining;

import java.util.Map;

public final class CoreSiteXml {
    private CoreSiteXml() {}

    public static String of(Map<String, String> properties) {
        return properties.entrySet().stream()
                .map(entry -> "<property><name>%s</name><value>\r\n  %s\r\n</value></property>"
                        .formatted(entry.getKey(), entry.getValue()))
                .collect(joining(
                        "\r\n",
                        "\uFEFF<?xml version=\"1.0\"?>\r\n<?xml-stylesheet type=\"text/xsl\" href=\"configuration.xsl\"?>"
                                + "<configuration>",
                        "</configuration>"));
    }
}
