version: "1.0"
name: Klaviyo
title: Klaviyo
description: Profiles, events, campaigns, flows, lists, segments and metrics of a Klaviyo account.
docUrl: https://developers.klaviyo.com/en/reference/api_overview
x-catalog: { maturity: ALPHA }

parameters:
  ApiKey:
    requiredType: string
    isRequired: true
    label: Private API key
    description: From Settings → API keys → Create Private API Key. A read-only key is enough. It starts with pk_.

baseUrl: https://a.klaviyo.com/api
headers: { Accept: application/vnd.api+json, revision: "2026-07-15" }
authentication:
  type: apiKey
  inject: { into: header, name: Authorization, format: "Klaviyo-API-Key {{ parameters.ApiKey }}" }
# Profiles allow 75 a second and 750 a minute. The lower limits of the small listings are waited out by Retry-After.
rateLimit: { requests: 70, perSeconds: 6 }

x-shared:
  - &archived { type: list, values: [false, true], partitionField: archived }
  - &name { type: string, dataPath: attributes.name }
  - &dated
    created: { type: datetime, dataPath: attributes.created }
    updated: { type: datetime, dataPath: attributes.updated }
  - &sent
    name: *name
    status: { type: string, dataPath: attributes.status }
    archived: { type: boolean, dataPath: attributes.archived }

defaults:
  recordSelector: { recordPath: [data] }
  pagination: { preset: jsonApi }
  uniqueKeys: [id]
  fields: { id: { type: string } }

nodes:
  profiles:
    overview: The weekly sweep removes deleted and merged profiles, and takes up changes that leave `updated` as it was.
    request:
      path: /profiles
      queryParameters:
        filter: greater-than(updated,{{ cursor.start }})
        sort: updated
        page[size]: 100
        additional-fields[profile]: subscriptions
    incremental: { strategy: cursor, cursorPath: [attributes, updated], lookback: PT1H }
    deletes: { sweepEvery: P7D }
    fields:
      <<: *dated
      email: { type: string, dataPath: attributes.email }
      phone_number: { type: string, dataPath: attributes.phone_number }
      external_id: { type: string, dataPath: attributes.external_id }
      first_name: { type: string, dataPath: attributes.first_name }
      last_name: { type: string, dataPath: attributes.last_name }
      organization: { type: string, dataPath: attributes.organization }
      city: { type: string, dataPath: attributes.location.city }
      region: { type: string, dataPath: attributes.location.region }
      country: { type: string, dataPath: attributes.location.country }
      email_consent: { type: string, dataPath: attributes.subscriptions.email.marketing.consent }
      can_receive_email: { type: boolean, dataPath: attributes.subscriptions.email.marketing.can_receive_email_marketing }
      sms_consent: { type: string, dataPath: attributes.subscriptions.sms.marketing.consent }
      properties: { type: object, dataPath: attributes.properties }
      last_event_date: { type: datetime, dataPath: attributes.last_event_date }

  events:
    overview: Opens, clicks, orders and every other metric's events.
    request:
      path: /events
      queryParameters:
        filter: greater-or-equal(datetime,{{ cursor.start }})
        sort: datetime
        page[size]: 1000
    # The sender of an event says when it happened, and may send it days later.
    incremental: { strategy: cursor, cursorPath: [attributes, datetime], lookback: P3D }
    # Nothing lists events by when they arrived, so those that are imported with older times are found only by reading all.
    deletes: { sweepEvery: P30D }
    partitionBy: [{ field: datetime, transform: month }]
    fields:
      datetime: { type: datetime, dataPath: attributes.datetime }
      metric_id: { type: string, dataPath: relationships.metric.data.id }
      profile_id: { type: string, dataPath: relationships.profile.data.id }
      properties: { type: object, dataPath: attributes.event_properties }

  metrics:
    overview: The kinds of event.
    request: { path: /metrics }
    isFullRefresh: true
    fields: { <<: *dated, name: *name, integration: { type: object, dataPath: attributes.integration } }

  campaigns:
    request:
      path: /campaigns
      queryParameters:
        filter: and(equals(messages.channel,'{{ stream_slice.channel }}'),equals(archived,{{ stream_slice.archived }}))
    partitionRouter: [{ type: list, values: [email, sms, mobile_push], partitionField: channel }, *archived]
    isFullRefresh: true
    transformations: [{ type: add, field: channel, value: "{{ stream_slice.channel }}" }]
    fields:
      <<: *sent
      channel: { type: string }
      audiences: { type: object, dataPath: attributes.audiences }
      scheduled_at: { type: datetime, dataPath: attributes.scheduled_at }
      send_time: { type: datetime, dataPath: attributes.send_time }
      created_at: { type: datetime, dataPath: attributes.created_at }
      updated_at: { type: datetime, dataPath: attributes.updated_at }

  flows:
    request: { path: /flows, queryParameters: { filter: "equals(archived,{{ stream_slice.archived }})" } }
    partitionRouter: *archived
    isFullRefresh: true
    fields: { <<: [*sent, *dated], trigger_type: { type: string, dataPath: attributes.trigger_type } }

  lists:
    request: { path: /lists }
    isFullRefresh: true
    fields: { <<: *dated, name: *name, opt_in_process: { type: string, dataPath: attributes.opt_in_process } }

  list_members:
    overview: Who is on each list; `id` is the profile's. Those who left go at the weekly sweep.
    request:
      path: /lists/{{ stream_slice.list }}/profiles
      queryParameters:
        filter: greater-or-equal(joined_group_at,{{ cursor.start }})
        sort: joined_group_at
        page[size]: 100
        fields[profile]: joined_group_at
    partitionRouter: { type: substream, parent: { node: lists, key: id }, partitionField: list }
    incremental: { strategy: cursor, cursorPath: [attributes, joined_group_at], lookback: PT1H }
    deletes: { sweepEvery: P7D }
    transformations: [{ type: add, field: list_id, value: "{{ stream_slice.list }}" }]
    uniqueKeys: [list_id, id]
    fields: { list_id: { type: string }, joined_at: { type: datetime, dataPath: attributes.joined_group_at } }

  segments:
    request: { path: /segments, queryParameters: { filter: "any(is_active,[true,false])" } }
    isFullRefresh: true
    fields:
      <<: *dated
      name: *name
      is_active: { type: boolean, dataPath: attributes.is_active }
      definition: { type: object, dataPath: attributes.definition }
