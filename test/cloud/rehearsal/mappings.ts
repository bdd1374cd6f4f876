// Feeds a queue to a function, as an event source mapping of the template says.
import { setTimeout as sleep } from "node:timers/promises";

const DEFAULT_POLLERS = 2;
export const LONG_POLL_SECONDS = 1;

export function feed(cloud, mapping) {
  const { emulators, faults, signal } = cloud;
  const lambda = cloud.lambda(mapping.FunctionName);
  const QueueUrl = cloud.queueUrl(mapping.EventSourceArn);
  const sqs = (action, input) => emulators.json("sqs", action, { QueueUrl, ...input }, signal);

  async function disturb({ Body }) {
    if (faults.strikes("duplicate"))
      await sqs("SendMessage", { MessageBody: Body, DelaySeconds: Math.floor(faults.random() * 3) });
    if (faults.strikes("reorder")) await sleep(faults.random() * 600);
  }

  async function deliver(messages) {
    if (mapping.BatchSize === 1) await disturb(messages[0]);
    const Records = messages.map(({ MessageId, ReceiptHandle, Body, Attributes }) => ({
      messageId: MessageId,
      receiptHandle: ReceiptHandle,
      body: Body,
      attributes: Attributes,
      eventSource: "aws:sqs",
      eventSourceARN: mapping.EventSourceArn,
    }));
    const { result, error } = await lambda.invoke({ Records });
    const reported = mapping.FunctionResponseTypes?.includes("ReportBatchItemFailures") ? result?.batchItemFailures : undefined;
    for (const { MessageId, ReceiptHandle } of messages) {
      // A second stands for the visibility time-out, which is a quarter of an hour.
      if (error) await sqs("ChangeMessageVisibility", { ReceiptHandle, VisibilityTimeout: 1 });
      else if (!reported?.some((each) => each.itemIdentifier === MessageId)) await sqs("DeleteMessage", { ReceiptHandle });
    }
  }

  async function poll(place) {
    const asked = { MaxNumberOfMessages: mapping.BatchSize, WaitTimeSeconds: LONG_POLL_SECONDS, AttributeNames: ["All"] };
    while (!signal.aborted) {
      while (place >= cloud.workers) await sleep(100, undefined, { signal });
      const { Messages = [] } = await sqs("ReceiveMessage", asked);
      if (Messages.length > 0) await deliver(Messages);
    }
  }

  const pollers = mapping.ScalingConfig?.MaximumConcurrency ?? DEFAULT_POLLERS;
  for (let place = 0; place < pollers; place++) cloud.background(poll(place));
}
