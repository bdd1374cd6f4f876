version: "1.0"
name: Notion
title: Notion
description: The pages that are shared with an integration, with their blocks and comments, and the rows of its databases.
docUrl: https://developers.notion.com/reference
x-catalog: { maturity: ALPHA }

parameters:
  Token:
    requiredType: string
    isRequired: true
    label: Integration secret
    description: >-
      The secret (ntn_…) of an internal integration from https://www.notion.so/profile/integrations. Let it read content,
      comments and user information, and give it access to the top pages that you want.

baseUrl: https://api.notion.com
headers: { Notion-Version: "2025-09-03" }
authentication:
  type: bearer
  inject: { into: header, name: Authorization, format: "Bearer {{ parameters.Token }}" }
rateLimit: { requests: 3, perSeconds: 1 }

x-shared:
  - &string { type: string }
  - &time { type: datetime }
  - &object { type: object }
  - &next { type: cursor, cursor: { from: body, path: [next_cursor] }, stopCondition: { path: [has_more], equals: false } }
  - &inBody { <<: *next, inject: { into: body, name: start_cursor } }
  # Notion rounds this time down to the minute, and its search index lags.
  - &edited { strategy: cursor, cursorPath: [last_edited_time], lookback: PT30M }
  # A query stops at 10,000 results, and says so only here.
  - &cutShort { path: [request_status, type], equals: incomplete }
  - &search { method: POST, path: /v1/search, queryParameters: null }
  - &parentId { type: coalesce, field: parent_id, paths: [parent.data_source_id, parent.page_id, parent.block_id, parent.database_id] }
  - &pageId { type: add, field: page_id, value: "{{ stream_slice.page_id }}" }
  - &gone { httpCodes: [404], bodyMatch: { path: [code], equals: object_not_found }, action: IGNORE }
  - &stamped
    id: *string
    created_by: { type: string, dataPath: created_by.id }
    created_time: *time
    last_edited_time: *time
  - &placed
    <<: *stamped
    last_edited_by: { type: string, dataPath: last_edited_by.id }
    parent_type: { type: string, dataPath: parent.type }
    parent_id: *string

defaults:
  request: { queryParameters: { page_size: 100 } }
  recordSelector: { recordPath: [results] }
  pagination: { <<: *next, cursorParam: start_cursor }
  uniqueKeys: [id]
  errorHandler:
    responseFilters:
      - { bodyMatch: *cutShort, action: FAIL, message: "Notion stopped at 10,000 results. Share less with the integration" }

nodes:
  users:
    request: { path: /v1/users }
    isFullRefresh: true
    fields: { id: *string, type: *string, name: *string, email: { type: string, dataPath: person.email } }

  data_sources:
    overview: The tables of databases. `properties` describes their columns.
    request: { <<: *search, body: { page_size: 100, filter: { property: object, value: data_source } } }
    pagination: *inBody
    isFullRefresh: true
    transformations: [*parentId]
    fields: { <<: *placed, title: { type: string, dataPath: title.0.plain_text }, properties: *object, url: *string }

  rows:
    overview: The rows of every data source. Their values are in `properties`.
    partitionRouter: { type: substream, parent: { node: data_sources, key: id }, partitionField: source }
    request:
      method: POST
      path: "/v1/data_sources/{{ stream_slice.source }}/query"
      queryParameters: null
      body:
        page_size: 100
        # An edit during the read does not move a row in this order.
        sorts: [{ timestamp: created_time, direction: ascending }]
        filter:
          and:
            - { timestamp: last_edited_time, last_edited_time: { on_or_after: '{{ cursor.start | default: "1970-01-01" }}' } }
            - { timestamp: last_edited_time, last_edited_time: { on_or_before: "{{ cursor.end }}" } }
    pagination: *inBody
    incremental: *edited
    deletes: { sweepEvery: P7D }
    errorHandler:
      responseFilters:
        - { bodyMatch: *cutShort, action: SPLIT_WINDOW }
        - bodyMatch: { path: [results], contains: '"has_more":true' }
          action: PARTIAL
          message: Notion gave only the first 25 of a row's relations. The property has has_more set.
    transformations: [{ type: add, field: data_source_id, value: "{{ stream_slice.source }}" }]
    fields: { <<: *stamped, data_source_id: *string, properties: *object, url: *string }

  pages:
    overview: Every page that a search finds, the rows of databases among them.
    request:
      <<: *search
      body:
        page_size: 100
        filter: { property: object, value: page }
        sort: { timestamp: last_edited_time, direction: descending }
    pagination: *inBody
    incremental: { <<: *edited, clientSide: true, order: desc }
    # The sweep also finds old pages that were newly shared. A search may miss a page, so one that is gone is only marked.
    deletes: { sweepEvery: P1D, mode: soft }
    transformations: [*parentId, { type: add, field: page_id, value: "{{ record.id }}" }]
    fields:
      <<: *placed
      title: { type: string, dataPath: properties.title.title.0.plain_text }
      properties: *object
      url: *string

  blocks:
    overview: The content of pages, to any depth. It takes a request for each page that changed, and for each block with children.
    partitionRouter:
      type: substream
      parent: { node: pages, key: id, carry: [page_id], changedOnly: true }
      partitionField: block
      # A page inside a page is read as a page.
      recurseWhen:
        - { path: [has_children], operator: equals, value: true }
        - { path: [type], operator: notEquals, value: child_page }
        - { path: [type], operator: notEquals, value: child_database }
        - { path: [type], operator: notEquals, value: unsupported }
      maxDepth: 50
    request: { path: "/v1/blocks/{{ stream_slice.block }}/children" }
    deletes: { sweepEvery: P7D }
    errorHandler: { responseFilters: [*gone] }
    transformations:
      - *parentId
      - *pageId
      - type: coalesce
        field: content
        paths:
          [paragraph, heading_1, heading_2, heading_3, heading_4, bulleted_list_item, numbered_list_item, to_do, toggle, quote,
           callout, code, equation, table, table_row, bookmark, embed, link_preview, link_to_page, image, video, audio, file, pdf,
           child_page, child_database, synced_block, transcription]
    # The blocks of a synced block are in each page that shows it.
    uniqueKeys: [page_id, id]
    fields: { <<: *placed, page_id: *string, type: *string, has_children: { type: boolean }, content: *object }

  comments:
    overview: The open comments on whole pages. A comment is no edit, so each run takes a request for every page.
    partitionRouter: { type: substream, parent: { node: pages, key: id }, partitionField: page_id }
    request: { path: /v1/comments, queryParameters: { block_id: "{{ stream_slice.page_id }}" } }
    isFullRefresh: true
    errorHandler: { responseFilters: [*gone] }
    transformations: [*pageId]
    fields: { <<: *stamped, page_id: *string, discussion_id: *string, rich_text: { type: array } }
